import pytest

from catalogue import python

HEADER = "from online_games.core.numeric.compiling import compiled\n"
FILES = {
    "inner": HEADER + "@compiled\ndef first():\n    return 1\n",
    "constants": "SECOND = 20\n",
    "middle": HEADER + "from loops.inner import first\n@compiled\ndef relay():\n    return first()\n",
    "outer": HEADER
    + "from loops import middle\nfrom loops.constants import SECOND\n"
    + "@compiled\ndef total():\n    return middle.relay() + SECOND\n",
}


@pytest.mark.slow
def test_the_cache_is_used_and_follows_edits_to_other_files(tmp_path):
    def total_and_cache_hits():
        script = "from loops.outer import total; print(total(), len(total.stats.cache_hits))"
        return python("-B", "-c", script, cwd=tmp_path).stdout.split()

    (tmp_path / "loops").mkdir()
    for name, text in FILES.items():
        (tmp_path / "loops" / f"{name}.py").write_text(text)
    assert [total_and_cache_hits(), total_and_cache_hits()] == [["21", "0"], ["21", "1"]]
    (tmp_path / "loops" / "inner.py").write_text(FILES["inner"].replace("return 1", "return 2"))
    assert total_and_cache_hits() == ["22", "0"]
    (tmp_path / "loops" / "constants.py").write_text("SECOND = 30\n")
    assert total_and_cache_hits() == ["32", "0"]
