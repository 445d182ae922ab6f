import gzip

import pytest

from workbench.errors import InputError
from workbench.formats.text import read_text


def test_bom_line_ends_and_gzip(tmp_path):
    content = "\ufeffé\r\nb\rc".encode()
    (tmp_path / "a.txt").write_bytes(content)
    (tmp_path / "a.gz").write_bytes(gzip.compress(content))
    assert read_text(tmp_path / "a.txt") == read_text(tmp_path / "a.gz") == "é\nb\nc"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "a\ncafé\n".encode("cp1252"), r"a\.txt:2: not UTF-8"),
        ("a.txt", "a".encode("utf-16"), "not UTF-8"),
        ("a.gz", gzip.compress(b"some text", mtime=0)[:-9], "cannot be read"),
        ("other.txt", b"", "no such file"),
    ],
)
def test_refusals(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_text(tmp_path / name.replace("other", "a"))
