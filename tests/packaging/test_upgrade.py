"""The facts that the check of an upgrade rests on must be able to fail."""

import zipfile

import pytest

from check_upgrade import _contents, earlier_packages
from common import ROOT, VERSION, Failure


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ([], "one installer and one MSI"),
        (["Cutline-0.1.0-setup.exe", "Cutline-0.2.0-setup.exe"], "one installer and one MSI"),
        ([f"Cutline-{VERSION}-setup.exe", f"Cutline-{VERSION}.msi"], "not an earlier one"),
    ],
)
def test_a_folder_without_one_earlier_release_is_refused(tmp_path, names, cause):
    for name in names:
        (tmp_path / name).touch()
    with pytest.raises(Failure, match=cause):
        earlier_packages(tmp_path)


def test_a_lost_result_shows_in_a_projects_contents(tmp_path):
    whole = ROOT / "tests" / "data" / "projects" / "format-1.cutline"
    with zipfile.ZipFile(whole) as source, zipfile.ZipFile(tmp_path / "less.cutline", "w") as copy:
        lost = next(name for name in source.namelist() if name.endswith("result.json"))
        for name in set(source.namelist()) - {lost}:
            copy.writestr(name, source.read(name))
    assert _contents(whole) - _contents(tmp_path / "less.cutline") == {lost}
