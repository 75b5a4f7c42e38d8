import shiboken6
from PySide6.QtCore import QObject

from ui.worker import Latest


def test_nothing_is_reported_to_a_widget_that_has_gone(user):
    reports = []
    kept, gone = QObject(), QObject()
    for owner, name in ((kept, "kept"), (gone, "gone")):
        Latest(owner).submit(lambda _, name=name: name, reports.append, reports.append)
    shiboken6.delete(gone)
    user.settle()
    assert reports == ["kept"]
