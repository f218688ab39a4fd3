----------------------------- MODULE MCCaseStudies -----------------------------
EXTENDS CaseStudyInvariants

CONSTANTS
    \* @type: Seq(Int);
    GranuleCount,
    \* @type: Seq(Str);
    CpuCount

AllGranules == Items(GranuleCount)
AllCpus == Items(CpuCount)

View == Canonical(vars)
=============================================================================
