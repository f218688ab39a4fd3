----------------------------- MODULE MCDelegation -----------------------------
EXTENDS DelegationInvariants

CONSTANTS
    \* @type: Seq(Int);
    GranuleNames,
    \* @type: Seq(Str);
    CpuNames,
    \* @type: Seq(Str);
    DeviceNames

AllGranules == Items(GranuleNames)
AllCpus == Items(CpuNames)
AllDevices == Items(DeviceNames)

View == Canonical(vars)

\* For `generate`: the states from which no call is under way, and who owns what in them.
Quiet == DOMAIN busy = {}
=============================================================================
