------------------------------- MODULE MCDevices ------------------------------
EXTENDS DeviceInvariants

CONSTANT
    \* How many of the attacker's steps may change the state after the script; 0 is no limit.
    \* @type: Int;
    Depth

VARIABLE
    \* @type: Int;
    depth

MCDevicesInit == DevicesInit /\ depth = 0

MCDevicesNext ==
    \/ script # <<>> /\ ScriptedStep /\ UNCHANGED depth
    \/ /\ script = <<>> /\ handover = 0 /\ (Depth > 0 => depth < Depth) /\ AttackersStep
       /\ depth' = IF Depth = 0 \/ machine' = machine THEN depth ELSE depth + 1
    \/ script = <<>> /\ Relenting /\ HonestStep /\ depth' = 0
===============================================================================
