"""Reading back a Word report."""

import subprocess

import docx
from pypdf import PdfReader


def contents(document):
    """The title and page of each line of the contents."""
    return [link.xpath(".//w:t/text()") for link in document.element.xpath("//w:sdt//w:hyperlink")]


def contents_and_pages(path):
    """The file's contents, and the lines of each page as LibreOffice lays it out."""
    profile = f"-env:UserInstallation={(path.parent / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", "pages", path.name]
    subprocess.run(command, cwd=path.parent, check=True, capture_output=True)
    pages = PdfReader(path.parent / "pages" / f"{path.stem}.pdf").pages
    lines = [[" ".join(line.split()) for line in page.extract_text().splitlines()] for page in pages]
    return contents(docx.Document(path)), lines
