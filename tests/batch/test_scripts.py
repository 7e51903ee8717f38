import subprocess
import sys

SCRIPT = """
from groundway.batch.runner import Workers, run_batch

print(list(run_batch(abs, [-1, -2], workers=Workers(2))))
"""


def test_a_script_needs_no_main_guard(tmp_path):
    (script := tmp_path / "script.py").write_text(SCRIPT)
    run = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120)
    assert (run.stdout, run.stderr) == ("[1, 2]\n", "")
