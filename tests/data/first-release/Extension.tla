------------------------------ MODULE Extension ------------------------------
EXTENDS MCRmm

VARIABLE
    \* The granules that the device can reach.
    \* @type: Set(Int);
    pinned

inherited == <<vars, depth>>
added == <<pinned>>

ExtendedInit == MCInit /\ pinned = {}

InheritedStep ==
    /\ MCNext
    /\ pinned' = IF On("unpin_on_destroy") THEN {g \in pinned : StateOf(machine', g) = "DATA"} ELSE pinned

\* @type: ($machine, $call) => $outcome;
DataPin(m, call) ==
    LET walk == WalkFor(m, call)
        failed == Then(Then(RdFailures(m, call.rd, "RD"), PageAddressFailures(Stage2(m, call), call.ipa)),
                       WalkFailures(call, walk, IsRam(walk.entry)))
    IN  Unless(m, failed, [NoResults EXCEPT !.granule = MappedPa(walk.entry, call.ipa)], m)

\* The Host is the attacker, so it may pass any address.
AddedStep ==
    \E rd \in Pas, ipa \in Ipas :
        LET call == [Named("DATA_PIN") EXCEPT !.rd = rd, !.ipa = ipa]
            outcome == DataPin(machine, call)
        IN  /\ pinned' = pinned \union When(outcome.failed = {}, outcome.results.granule.granule)
            /\ UNCHANGED inherited
            /\ Announce(Label(call, outcome))

ExtendedNext == InheritedStep \/ (script = <<>> /\ AddedStep)
ExtendedView == Canonical(<<inherited, added>>)

DmaIsPrivate == \A granule \in pinned : ~Accessible(machine, Pa(granule), "ns")
=============================================================================
