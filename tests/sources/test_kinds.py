"""Files that are no table say what they are, and OpenDocument's workbooks are read."""

import io
import zipfile

import pytest

import queryworth as qw

OPEN = "application/vnd.oasis.opendocument."


def packed(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


KINDS = {
    "a.pdf": (b"%PDF-1.7\nkeyword\n", "a PDF. Export the figures as CSV"),
    "a.png": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "a picture. Export"),
    "a.jpg": (b"\xff\xd8\xff\xe0\0\x10JFIF", "a picture"),
    "a.heic": (b"\0\0\0\x18ftypheic", "a picture"),
    "a.svg": (b'<?xml version="1.0"?>\n<svg width="1"/>', "a picture"),
    "a.mov": (b"\0\0\0\x14ftypqt  ", "a video"),
    "a.docx": (packed({"word/document.xml": "<a/>", "a.json": "{"}), "a Word document. Copy its table"),
    "a.odt": (packed({"mimetype": f"{OPEN}text", "content.xml": "<a/>"}), "a text document"),
    "a.rtf": (b"{\\rtf1 keyword}", "a text document"),
    "a.pptx": (packed({"ppt/presentation.xml": "<a/>"}), "a presentation"),
    "a.numbers": (packed({"Index/Document.iwa": ""}), "Numbers.*Export its table"),
    "a.xlsb": (packed({"xl/workbook.bin": ""}), "binary Excel workbook. Open it"),
    "a.7z": (b"7z\xbc\xaf\x27\x1c", "Unpack it"),
}


@pytest.mark.parametrize("name", KINDS)
def test_another_kind_of_file_says_what_it_is_whatever_its_name(save, name):
    content, message = KINDS[name]
    for reader, path in [(qw.read, save(content, name)), (qw.read, save(content)), (qw.count_searches, save(content))]:
        with pytest.raises(qw.InputError, match=message) as refusal:
            reader(path)
        assert "encoding" not in str(refusal.value) and ".xml" not in str(refusal.value)


def test_in_a_folder_each_is_listed_once(save):
    for name, (content, _) in KINDS.items():
        save(content, f"sent/{name}")
    data = qw.read(save("keyword\ntea", "sent/ideas.csv").parent)
    unread = [source.notes[0] for source in data.sources if not source.was_read]
    assert len(unread) == len(KINDS) and not any("is not a" in note for note in unread)


@pytest.mark.parametrize("header", ["BMW models", "ID3 tags", "RIFF lessons", "GIF89 tools"])
def test_text_that_starts_like_another_kind_is_text(read, header):
    assert read(f"{header}\ntea", columns={header: "keyword"}).keywords.height == 1


def cell(value, repeated=1):
    start = f'<table:table-cell table:number-columns-repeated="{repeated}"'
    if value is None:
        return f"{start}/>"
    kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
    return f"{start} office:value-type={kind}><text:p>{value}</text:p></table:table-cell>"


def row(*cells, repeated=1):
    return f'<table:table-row table:number-rows-repeated="{repeated}">{"".join(cells)}</table:table-row>'


def ods(*rows, manifest="<manifest/>"):
    sheet = f'<table:table table:name="Ideas">{"".join(rows)}</table:table>'
    content = f"<office:document-content><office:spreadsheet>{sheet}</office:spreadsheet></office:document-content>"
    return packed({"mimetype": f"{OPEN}spreadsheet", "META-INF/manifest.xml": manifest, "content.xml": content})


def test_an_ods_workbook_is_read(save):
    header = row(*map(cell, ["Keyword", "Volume", "Difficulty", "CPC"]), cell(None, 16_380))
    rest = row(cell(None, 16_384), repeated=1_048_573)
    path = save(ods(header, row(cell("007"), cell(40, 2), cell(1.234)), row(cell("thé"), cell(9)), rest), "in/a.ods")
    for given in (path, path.parent):
        rows = qw.read(given).keywords.select("keyword", "volume", "difficulty", "cpc").rows()
        assert rows == [("007", 40, 40, 1.234), ("thé", 9, None, None)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ods(row(cell("a", 16_000), repeated=1_000_000)), "limit of 20,000,000 cells"),
        (ods(row(cell(None), repeated=10**9), row(cell(1))), "limit of 20,000,000 cells"),
        (ods(row(cell("a" * 2000), repeated=1_000_000)), "MB unpacked"),
        (ods(row(cell('<text:s text:c="9000000000"/>'))), "MB unpacked"),
        (ods(row(cell("a", "many"))), "damaged"),
        (ods("<cut"), "damaged"),
        (ods(manifest="<manifest:encryption-data/>"), "password"),
        (ods(), "is empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_ods_workbook_that_cannot_be_read_says_why(read, content, message):
    with pytest.raises(qw.InputError, match=message):
        read(content)
