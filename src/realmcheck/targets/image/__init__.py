"""Unmodified AArch64 firmware as a target, under QEMU. See docs/images.md."""
