------------------------- MODULE DeviceLockInvariants -------------------------
(* For `rmm2-device-locks`, beside NoDeadlock. *)
EXTENDS DeviceLocks, LockInvariants

\* Every return but BUSY, which changes nothing, and every effect is one that `rmm2-devices` allows.
RefinesDevices == ~unexplained
===============================================================================
