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


INTERRUPTED_SCRIPT = """
import os, signal
from groundway.batch.runner import Workers, run_batch

def double(number):
    return 2 * number

if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        list(run_batch(double, [1, 2], workers=Workers(2)))
    except KeyboardInterrupt:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        print("interrupted")
elif not os.path.exists("pressed"):  # a worker that is starting
    open("pressed", "w").close()
    os.killpg(0, signal.SIGINT)
"""


def test_ctrl_c_while_workers_start_prints_no_traceback(tmp_path):
    (script := tmp_path / "script.py").write_text(INTERRUPTED_SCRIPT)
    run = subprocess.run(
        [sys.executable, script], cwd=tmp_path, capture_output=True, text=True, timeout=120, start_new_session=True
    )
    assert (run.stdout, run.stderr) == ("interrupted\n", "")
