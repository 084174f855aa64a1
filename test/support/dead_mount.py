"""Mounts a file system that never answers on a scratch folder, until its input closes. Needs the right to mount."""

import ctypes
import os
import sys

MNT_DETACH = 2

folder = os.fsencode(sys.argv[1])
libc = ctypes.CDLL(None, use_errno=True)
try:
    device = os.open("/dev/fuse", os.O_RDWR)
except OSError:
    sys.exit(1)
options = f"fd={device},rootmode=40000,user_id={os.getuid()},group_id={os.getgid()}".encode()
if libc.mount(b"dead", folder, b"fuse", 0, options) != 0:
    sys.exit(1)
print("mounted", flush=True)
sys.stdin.read()
os.close(device)
libc.umount2(folder, MNT_DETACH)
