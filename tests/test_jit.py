import errno

import numba
from numba.core.caching import IndexDataCacheFile


def compiled(path):
    names = {"__name__": "workbench"}  # numba imports a cached function's module by name
    exec(compile(path.read_text(), path, "exec"), names)
    return names["answer"]


def test_a_full_disk_neither_fails_a_call_nor_revives_older_code(tmp_path, monkeypatch):
    def fill_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    path = tmp_path / "loops.py"
    source = "from workbench.jit import jit\n@jit\ndef answer():\n    return {}\n"
    path.write_text(source.format(1))
    assert compiled(path)() == 1
    cached = compiled(path)
    assert (cached(), cached.stats.cache_hits.total()) == (1, 1)

    path.write_text(source.format(22))
    with monkeypatch.context() as full:
        full.setattr(IndexDataCacheFile, "_save_data", fill_disk)
        assert compiled(path)() == 22
    assert compiled(path)() == 22
