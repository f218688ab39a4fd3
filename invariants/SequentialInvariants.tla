------------------------- MODULE SequentialInvariants -------------------------
(* For `rmm`, in addition to RmmInvariants.                                    *)
EXTENDS Rmm, RmmInvariants

OneOwner == OneOwnerApartFrom({})

\* A5.2.1. A Realm knows by the address alone whether memory is its own, and the RMM's commands rely on that too.
HalvesStayApart ==
    \A realm \in Values(machine.realms) : \A ipa \in {each \in Pages : InRange(realm.stage2, each)} :
        LET entry == LeafWalk(machine, realm.stage2, ipa).entry IN
        IF IsProtected(realm.stage2, ipa) THEN entry.hipas # "ASSIGNED_NS" ELSE entry.hipas # "ASSIGNED" /\ entry.ripas = "EMPTY"

RefusalChangesNothing == ~refusalChanged

WholePagesOnly == ~tookPartOfPage

RipasAsAsked == "RIPAS" \notin brokenWishes

AllIsMeasured == "measurement" \notin brokenWishes

PowerAsAsked == "power" \notin brokenWishes

RegistersAsAsked == "registers" \notin brokenWishes

ArgumentsAreTheHosts == "arguments" \notin brokenWishes

RequestsAreRecorded == "records" \notin brokenWishes
=============================================================================
