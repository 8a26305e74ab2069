"""The GIL, Ctrl-C and forks."""

import os
import signal
import subprocess
import sys
import threading

import assay
import pytest

PIPED = {"tables": {"t": {"source": "pipe.csv", "checks": [{"rule": "not_null", "each": ["id"]}]}}}


def test_other_threads_run_meanwhile():
    os.mkfifo("pipe.csv")

    def feed():
        # Opening waits for the reader, so the rest can run only while the check is under way.
        with open("pipe.csv", "w") as pipe:
            pipe.write("id\n1\n2\n")

    threading.Thread(target=feed, daemon=True).start()
    assert assay.check(PIPED).tables[0].rows.staged == 2


@pytest.mark.parametrize(
    ("command", "code", "said"),
    [
        ([sys.executable, "-c", f"import assay; assay.check({PIPED})"], -signal.SIGINT, "KeyboardInterrupt"),
        (["assay", "check", "pipe.csv", "--dqdl", "examples/shop/rules.dqdl"], 130, "cancelled"),
    ],
)
def test_ctrl_c_ends_a_check_that_is_stuck(command, code, said):
    os.mkfifo("pipe.csv")
    with open("examples/shop/rules.dqdl", "w") as rules:
        rules.write("Rules = [RowCount > 0]")
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    with open("pipe.csv", "w"):
        process.send_signal(signal.SIGINT)
        assert said in process.communicate(timeout=60)[1]
    assert process.returncode == code


def test_a_forked_process_can_check_too():
    script = """
import assay, os
assert assay.check("examples/shop")
if os.fork() == 0:
    os._exit(assay.check("examples/shop").exit_code)
assert os.wait()[1] == 0
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)
