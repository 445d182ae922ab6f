import numpy as np
import pytest
import soundfile


@pytest.fixture
def write(tmp_path):
    """Write files under a temporary folder: text as given, and None as a second of audio."""

    def write_files(files):
        for name, text in files.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if text is None:
                soundfile.write(path, np.zeros(8000), 8000)
            else:
                path.write_bytes(text.encode())
        return tmp_path

    return write_files
