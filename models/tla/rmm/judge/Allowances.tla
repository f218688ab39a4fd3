------------------------------- MODULE Allowances -------------------------------
(* The ways in which a firmware may depart from the specification, if the user   *)
(* allows them by name. The manifest has each one's section. None shows the Host *)
(* anything of a Realm's.                                                        *)
EXTENDS Readings

\* @type: Set(Str) => Bool;
AreAllowed(names) == names \subseteq Interface.allowed

\* @type: $call => Set(Str);
AllowancesOf(call) == {call.latitude} \intersect Interface.allowances

\* The readings of a call under which it may have another outcome than the specification's.
\* @type: ($machine, $call) => Set($call);
Departures(m, call) ==
    LET As(allowance) == [call EXCEPT !.latitude = allowance]
        unchecked == As("idle_list_register_unchecked")
        refusing == As("inject_needs_abort")
    IN
    CASE call.name = "RTT_INIT_RIPAS" ->
            {As("init_ripas_spares_destroyed")} \union When(call.ipa.offset # 0, As("init_ripas_base_is_input"))
      [] call.name = "RTT_SET_RIPAS" -> {As("set_ripas_needs_whole_entry")}
      [] call.name = "RTT_FOLD" -> When(call.level <= FirstBlockLevel, As("fold_names_parent"))
      [] call.name = "REC_ENTER" /\ call.fetched ->
            When(~call.entry.gicValid /\ TRUE \in GicValidity(m, unchecked),
                 [unchecked EXCEPT !.entry = [@ EXCEPT !.gicValid = TRUE]])
            \union When(call.entry.inject /\ call.rec.granule \in DOMAIN m.recs /\ RecOf(m, call).abort.kind = "",
                        [refusing EXCEPT !.entry = [@ EXCEPT !.emulated = TRUE]])
      [] OTHER -> {}

\* What is found in registers that should be zero, and in a Realm's exception syndrome.
KeepsAfterCall == "rsi_keeps_registers"
KeepsAfterStart == "cpu_on_keeps_registers"
HostKeepsRegisters == "rmi_keeps_registers"
ExternalBeyondIpa == "external_abort_beyond_ipa"

\* The reading of an access to an IMPLEMENTATION DEFINED register under which it has no effect.
ImpdefIgnored == "impdef_ignored"

\* A word of the exit for a wait, and what it is if the wait is taken for one without a timeout.
\* @type: (Str, Str) => Str;
TimedWait(with, without) == Either(with, Excused("wait_hides_timeout", without))

\* @type: (Str -> Str, Str) => Str;
FeaturesStatus(args, status) ==
    IF Low(args["function"], 32, FALSE) # "0x84000000" THEN status
    ELSE Either(status, Excused("denies_psci_version", NumberWord(Interface.codes["NOT_SUPPORTED"])))

\* @type: (Str, Str) => Str;
SyndromeWithLength(with, without) == Either(with, Excused("abort_hides_length", without))

\* The page after REALM_CONFIG. The hash algorithm has one byte of its word.
\* @type: (Int -> $word, Int -> $word) => (Int -> $word);
ConfigPage(old, config) ==
    TLCEval([offset \in DOMAIN old \ (DOMAIN config \ {HashOffset}) |->
                Public(Either(Get(config, offset, Zero).value,
                              Excused("config_keeps_page", (IF offset = HashOffset THEN Unspecified ELSE old[offset]).value)))])
=============================================================================
