"""The examples of the manual run, in order, with their assertions."""

import re
from pathlib import Path

import pytest


@pytest.mark.parametrize("page", ["python.md", "migrating.md"])
def test_examples(page, tmp_path, monkeypatch):
    text = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
    blocks = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    assert blocks
    monkeypatch.chdir(tmp_path)
    exec(compile("\n".join(blocks), page, "exec"), {})
