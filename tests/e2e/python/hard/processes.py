"""Children by fork, by multiprocessing and by subprocess."""

import multiprocessing
import os
import signal
import subprocess
import time


def square(number):
    time.sleep(0.005)
    return sum([number] * number)


if __name__ == "__main__":
    for status in range(4):
        if (child := os.fork()) == 0:
            time.sleep(0.02 * status)
            os._exit(status)
        print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
    print(subprocess.run(["echo", "hi"], preexec_fn=os.setsid).returncode, flush=True)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        print(sum(pool.map(square, range(40))))
        pool.close()
        pool.join()
    signal.signal(signal.SIGALRM, lambda *_: print("alarm"))
    signal.setitimer(signal.ITIMER_REAL, 0.05)
    signal.pause()
    raise SystemExit(3)
