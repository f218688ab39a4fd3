-------------------------------- MODULE Traits --------------------------------
(* What is the platform's to choose, once: the geometries that it has (A3.1.2,   *)
(* B3.55), and each Realm's auxiliary count (A2.3.2). A log must keep to what it *)
(* has shown of them.                                                            *)
EXTENDS Readings

\* A width and a starting level.
\* @typeAlias: geometry = <<Int, Int>>;
\* @typeAlias: features = { sve: Bool, pmu: Bool, breakpoints: Int, watchpoints: Int };
\* @typeAlias: traits = { has: Set($geometry), lacks: Set($geometry), aux: Int -> Int, features: Int -> $features };
\* @type: $traits;
NoTraits == [has |-> {}, lacks |-> {}, aux |-> Empty, features |-> Empty]

\* @type: $realmParams => $geometry;
GeometryOf(p) == <<p.ipaBits, p.level>>

\* The architecture has no narrower one. Every platform is taken to have the widths from the usual one on.
LeastWidth == 16
UsualWidth == 39

\* A start at level 0 needs wide physical addresses, and one at level 3 needs FEAT_TTST.
\* @type: ($traits, $realmParams) => Bool;
MayLack(traits, p) ==
    /\ GeometryOf(p) \notin traits.has
    /\ \/ p.ipaBits < UsualWidth /\ \A geometry \in traits.has : p.ipaBits < geometry[1]
       \/ p.roots > 1 \/ p.level = PageLevel \/ (p.level = 0 /\ p.ipaBits <= 42)

(* A log whose Realms do nothing but its stimuli was made to fit its header. To let *)
(* it refuse a geometry, or take another count unasked, would leave it untested.    *)
\* @type: ($traits, $machine, $call) => Set($call);
WithTraits(traits, m, call) ==
    LET p == call.realmParams
        Counting(counts) == {[call EXCEPT !.number = count] : count \in counts}
        isFree == ~Interface.keepsRegisters
    IN
    CASE call.name = "REALM_CREATE" /\ call.fetched /\ call.latitude = "" ->
            IF GeometryOf(p) \in traits.lacks THEN {[call EXCEPT !.latitude = "lacks geometry"]}
            ELSE When(GeometryOf(p) \notin traits.has \/ p.ipaBits >= Platform.minIpaBits, call)
                 \union When(p.ipaBits \in LeastWidth..(Platform.minIpaBits - 1), [call EXCEPT !.latitude = "has geometry"])
                 \union When(isFree /\ MayLack(traits, p) /\ Outcome(m, call).failed = {},
                             [call EXCEPT !.latitude = "lacks geometry"])
      [] call.name \in {"REC_AUX_COUNT", "REC_CREATE"} /\ call.rd.granule \in DOMAIN traits.aux ->
            Counting({traits.aux[call.rd.granule]})
      [] call.name = "REC_CREATE" /\ call.rd.granule \notin DOMAIN traits.aux /\ isFree ->
            Counting({Platform.auxCount} \union When(call.recParams.auxCount \in 0..MaxAux, call.recParams.auxCount))
      [] OTHER -> {call}

\* @type: ($traits, $call, Set(Str)) => $traits;
TraitsAfter(traits, call, failed) ==
    LET rd == call.rd.granule
        p == call.realmParams
    IN  IF call.latitude = "lacks geometry" THEN [traits EXCEPT !.lacks = @ \union {GeometryOf(p)}]
        ELSE IF failed # {} THEN traits
        ELSE CASE call.name = "REALM_CREATE" ->
                    [traits EXCEPT !.has = @ \union {GeometryOf(p)},
                                   !.features = Put(@, rd, [sve |-> p.sve, pmu |-> p.pmu, breakpoints |-> p.breakpoints,
                                                            watchpoints |-> p.watchpoints])]
               [] call.name = "REALM_DESTROY" -> [traits EXCEPT !.aux = Drop(@, rd), !.features = Drop(@, rd)]
               [] call.name = "REC_CREATE" -> [traits EXCEPT !.aux = Put(@, rd, AuxCountFor(call))]
               [] OTHER -> traits

\* Whether `x` is the first that a log shows of a Realm's count.
\* @type: ($traits, $call, Set(Str), Seq(Str)) => Bool;
TellsAuxCount(traits, call, failed, x) ==
    /\ call.name = "REC_AUX_COUNT" /\ failed = {} /\ Len(x) >= 2 /\ Signed(x[2]) \in 0..MaxAux
    /\ call.rd.granule \in DOMAIN traits.features \ DOMAIN traits.aux

\* B4.4.6, A3.1.4
FeaturesObjection ==
    IF Platform.breakpoints = 0 \/ Platform.watchpoints = 0
    THEN "reports no breakpoints or no watchpoints, which is a reserved value" ELSE ""
=============================================================================
