"""A fresh process for each fold, without paying for the imports again."""

import gc
import os
import sys
import traceback
from collections.abc import Callable
from typing import NoReturn

# Leads a fold's process group and kills it once its stdin closes, so that nothing that a fold
# starts outlives the fold, or this process.
GUARD = ["/bin/sh", "-c", "trap '' HUP INT TERM; read _; kill -s KILL 0"]


def fork_for_each_fold(do_fold: Callable[[], None]) -> None:
    """Answers each line on the socket that is stdin with the wait status of a child that called
    `do_fold`. This process never sees a fold's data."""
    socket = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    # The collector would otherwise touch, and so copy, every page in each child.
    gc.freeze()
    with open(socket, "rb", buffering=0) as requests:
        while requests.readline():
            watched, held = os.pipe()
            stdin = [(os.POSIX_SPAWN_DUP2, watched, 0)]
            guard = os.posix_spawn(GUARD[0], GUARD, {}, file_actions=stdin, setpgroup=0)
            os.close(watched)
            sys.stderr.flush()
            child = os.fork()
            if child == 0:
                os.setpgid(0, guard)
                os.close(held)
                os.close(socket)
                _finish(do_fold)
            _, status = os.waitpid(child, 0)
            os.close(held)
            os.waitpid(guard, 0)
            os.write(socket, b"%d\n" % status)


def _finish(do_fold: Callable[[], None]) -> NoReturn:
    status = 1
    try:
        do_fold()
        status = 0
    except SystemExit as request:
        print("the model exited:", request.code, file=sys.stderr)
    except BaseException:
        traceback.print_exc()
    finally:
        sys.stderr.flush()
        os._exit(status)
