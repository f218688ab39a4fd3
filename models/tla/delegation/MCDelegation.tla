----------------------------- MODULE MCDelegation -----------------------------
EXTENDS DelegationInvariants

CONSTANTS
    \* @type: Seq(Int);
    GranuleCount,
    \* @type: Seq(Str);
    CpuCount,
    \* @type: Seq(Str);
    DeviceCount

AllGranules == Items(GranuleCount)
AllCpus == Items(CpuCount)
AllDevices == Items(DeviceCount)

View == Canonical(vars)
=============================================================================
