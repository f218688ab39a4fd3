-------------------------------- MODULE Habits --------------------------------
(* Allowances and readings that a firmware takes once and for all. *)
EXTENDS Headway

\* @typeAlias: trait = { name: Str, next: $judged2 };
\* Those that an exchange may be the first to show.
\* @type: ($judged2, $exchange) => Set($trait);
Traits2(j, e) ==
    LET realms == j.machine.realms
        unknown == [Unmeasured EXCEPT !.history = UnknownHistory]
        \* @type: (Bool, Str, $judged2) => Set($trait);
        Trait(shows, name, next) == When(shows /\ name \notin j.traits2, [name |-> name, next |-> [next EXCEPT !.traits2 = @ \union {name}]])
    IN  Trait(e.name \in {"MEASUREMENT_READ", "TOKEN"}, "measures_params",
              [j EXCEPT !.initial = j.withParams, !.withParams = Empty,
                        !.machine = [@ EXCEPT !.realms = TLCEval([rd \in DOMAIN realms |-> [realms[rd] EXCEPT !.initial = unknown]])]])
        \union Trait(e.name \in {"REALM_CREATE", "OP_CONTINUE"} /\ j.rmm.active /\ ~j.rmm.attested, "no_token_refresh",
                     [j EXCEPT !.rmm = [@ EXCEPT !.attested = TRUE]])

\* Nothing shows these until later, so both readings are followed from the first call that they may differ on.
\* @type: ($judged2, $exchange) => Set($judged2);
HiddenTraits(j, e) ==
    LET tables == j.machine.tables
        pair == IF /\ e.name = "RTT_UNPROT_MAP" /\ AreAllowed({"swaps_permissions"})
                   /\ AttributesIn(e.args["flags"], TRUE) # AttributesIn(e.args["flags"], FALSE)
                THEN {"swaps_permissions", "plain_permissions"}
                ELSE IF e.name = "RTT_DATA_UNMAP" /\ \E g \in DOMAIN tables : \E i \in DOMAIN tables[g] : tables[g][i] = Unassigned("RAM")
                THEN {"destroys_holes", "keeps_holes"} ELSE {}
    IN  IF pair = {} \/ pair \intersect j.traits2 # {} THEN {j} ELSE {[j EXCEPT !.traits2 = @ \union {name}] : name \in pair}

\* The allowances that a reading rests on. They count once no reading without them is left.
\* @type: ($judged2, $ruling) => Set(Str);
Presumed(j, ruling) == IF ruling.refused = "" THEN j.traits2 \intersect {"swaps_permissions", "failed_donation_stays_due"} ELSE {}

\* @type: ($judged2, $exchange) => $ruling;
JudgeWithTraits(j, e) ==
    LET plain == JudgeAmongOperations(j, e)
        others == {[ruling |-> JudgeAmongOperations(trait.next, e), name |-> trait.name] : trait \in Traits2(j, e)}
        other == CHOOSE each \in others : each.ruling.refused = ""
    IN  IF plain.refused \in {"", "doubt"} \/ \A each \in others : each.ruling.refused # "" THEN plain
        ELSE [(IF AreAllowed({other.name}) THEN other.ruling ELSE plain) EXCEPT !.needs = @ \union {other.name}]
===============================================================================
