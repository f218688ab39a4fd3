------------------------------ MODULE Registers ------------------------------
(* Between `rmm`'s calls and real registers and parameter blocks. Numbers and *)
(* layouts come from the interface table, src/realmcheck/formats/rmi-1.0.toml.*)
EXTENDS Commands, Words

CONSTANT
    \* @type: { codes: Str -> Int, offsets: Str -> Int, sizes: Str -> Int, results: Str -> Seq(Str), listRegisters: Int };
    Interface

\* A word of an exit record that the model does not define.
Unspecified == Public("unspecified")

\* @type: ($machine, $call, Str, Int) => Str;
Item(m, call, field, n) == Load(m, call.buffer.granule, Interface.offsets[field] + 8 * n).value

\* @type: ($machine, $call) => Set($realmParams);
RealmParamsIn(m, call) ==
    LET Word(field) == Item(m, call, field, 0)
        Field(field) == Unsigned(Word(field), 8 * Interface.sizes[field])
        params ==
            [lpa2 |-> Flag(Word("realm_flags"), 0), sve |-> Flag(Word("realm_flags"), 1),
             pmu |-> Flag(Word("realm_flags"), 2), ipaBits |-> Field("s2sz"),
             sveLength |-> Field("sve_vl"), breakpoints |-> Field("num_bps"),
             watchpoints |-> Field("num_wps"), counters |-> Field("pmu_num_ctrs"),
             hash |-> Field("hash"), vmid |-> Field("vmid"), root |-> AsPa(Word("rtt_base")),
             level |-> Signed(Word("rtt_level_start")), roots |-> Field("rtt_num_start")]
    \* Only some hardware can give a Realm a PMU with no counters.
    IN  {params} \union When(params.pmu /\ params.counters = 0, [params EXCEPT !.counters = Huge])

MaxAux == 16

\* @type: ($machine, $call) => $recParams;
RecParamsIn(m, call) ==
    LET mpidr == Item(m, call, "mpidr", 0)
        packed == Bits(mpidr, 4, 4) = 0 /\ Bits(mpidr, 32, 16) = 0 /\ Bits(mpidr, 48, 16) = 0
        count == Signed(Item(m, call, "num_aux", 0))
    IN  [runnable |-> Flag(Item(m, call, "rec_flags", 0), 0),
         index |-> IF packed THEN Bits(mpidr, 0, 4) + 16 * Bits(mpidr, 8, 24) ELSE -1,
         auxCount |-> count,
         aux |-> TLCEval([i \in 1..Least({count, MaxAux}) |-> AsPa(Item(m, call, "aux", i - 1))]),
         registers |-> TLCEval([i \in 0..7 |-> Item(m, call, "rec_gprs", i)])]

(* The Host may set only bits 7:1 and 14 of the GIC control word, and may not  *)
(* link a list register to a hardware interrupt. What else makes a list        *)
(* register valid depends on the GIC, so any other use of one may be refused.  *)
\* @type: ($machine, $call) => Set(Bool);
GicValidity(m, call) ==
    LET control == Item(m, call, "gicv3_hcr", 0)
        lists == {Item(m, call, "gicv3_lrs", i) : i \in 0..(Interface.listRegisters - 1)}
        reserved == {Bits(control, 0, 1), Bits(control, 8, 6), Bits(control, 15, 25), Bits(control, 40, 24)}
    IN  IF reserved # {0} \/ \E list \in lists : Flag(list, 61) /\ Bits(list, 62, 2) # 0 THEN {FALSE}
        ELSE IF lists = {Zero.value} THEN {TRUE} ELSE BOOLEAN

(* The compliance suite leaves two uses of the inject flag open. With no abort *)
(* to answer, it may be refused; with one, it may override the MMIO flag.      *)
\* @type: ($machine, $call) => Set($entryFlags);
EntryFlagsIn(m, call) ==
    LET flags == Item(m, call, "entry_flags", 0)
        unanswered == call.rec.granule \in DOMAIN m.recs /\ RecOf(m, call).abort # ""
    IN  [emulated : {Flag(flags, 0)} \union When(Flag(flags, 1), ~unanswered),
         inject : {Flag(flags, 1)}, reject : {Flag(flags, 4)}, gicValid : GicValidity(m, call)]

\* The calls that these registers may be taken for: one, but for the latitude noted above.
\* @type: ($machine, Str, Str -> Str) => Set($call);
Readings(m, name, args) ==
    LET Word(field) == Get(args, field, Zero.value)
        ripases == {r \in {"EMPTY", "RAM"} : NumberWord(Interface.codes[r]) = Word("ripas")}
        call == [Named(name) EXCEPT
                    !.rd = AsPa(Word("rd")), !.rec = AsPa(Word("rec")),
                    !.granule = AsPa(Word("granule")), !.buffer = AsPa(Word("buffer")),
                    !.ipa = AsIpa(Word("ipa")), !.top = AsIpa(Word("top")),
                    !.level = Signed(Word("level")), !.number = Signed(Word("number")),
                    !.flags = IF name = "IPA_STATE_SET" THEN Bits(Word("flags"), 0, 1)
                              ELSE Signed(Word("flags")),
                    !.ripas = IF ripases = {} THEN "invalid" ELSE CHOOSE r \in ripases : TRUE,
                    !.word = Public(Word("word"))]
    IN
    CASE name \in {"REALM_CREATE", "REC_CREATE", "REC_ENTER"} /\ ~Accessible(m, call.buffer, "ns") -> {call}
      [] OTHER ->
            CASE name = "REALM_CREATE" -> {[call EXCEPT !.realmParams = p] : p \in RealmParamsIn(m, call)}
              [] name = "REC_CREATE" -> {[call EXCEPT !.recParams = RecParamsIn(m, call)]}
              [] name = "REC_ENTER" -> {[call EXCEPT !.entry = flags] : flags \in EntryFlagsIn(m, call)}
              [] OTHER -> {call}

-------------------------------------------------------------------------------

\* A result as a register, or "" where the outcome does not define it.
\* @type: ($results, Str) => Str;
ResultWord(results, field) ==
    LET Number(n) == IF n = Blank THEN "" ELSE NumberWord(n)
        Code(name) == IF name = "" THEN "" ELSE NumberWord(Interface.codes[name])
        Address(ipa) == IF ipa = NoIpa THEN "" ELSE IpaWord(ipa)
    IN
    CASE field = "granule" -> IF results.granule = NoPa THEN "" ELSE PaWord(results.granule)
      [] field = "base" -> Address(results.base)
      [] field = "top" -> Address(results.top)
      [] field = "level" -> Number(results.level)
      [] field = "count" -> Number(results.count)
      [] field = "lowest" -> Number(results.lowest)
      [] field = "highest" -> Number(results.highest)
      [] field = "hipas" -> Code(results.hipas)
      [] field = "ripas" -> Code(results.ripas)
      [] field = "response" -> Code(results.response)
      [] field = "features" -> results.features

\* x0 and the defined results of a command.
\* @type: (Str, Str, Int, $results) => (Int -> Str);
ResultRegisters(command, status, index, results) ==
    LET fields == Interface.results[command]
        defined == {i \in DOMAIN fields : ResultWord(results, fields[i]) # ""}
    IN  Put(TLCEval([i \in defined |-> ResultWord(results, fields[i])]),
            0, NumberWord(Interface.codes[status] + 256 * index))

ExitGprs == {Interface.offsets["exit_gprs"] + 8 * i : i \in 0..30}
ExitHalf == {Platform.exitOffset + 8 * i : i \in 0..255}
OpenExitWords == PutAll(Empty, ExitHalf \ ExitGprs, Unspecified)

(* The exit record: its reason and any RIPAS request. It shows none of the     *)
(* Realm's registers, but for the one that an emulatable access may store.     *)
\* @type: ($machine, Int, $results, Bool) => $machine;
WithExitRecord(m, run, results, emulatable) ==
    LET \* @type: ($machine, Str, Str) => $machine;
        With(next, field, word) == Stored(next, run, Interface.offsets[field], Public(word))
        entryHalf == DropAll(Contents(m, run), ExitHalf)
        common == With(With(WithContents(m, run, OpenExitWords @@ entryHalf),
                            "exit_reason", NumberWord(Interface.codes[results.exit])),
                       "exit_gprs", IF emulatable THEN Unspecified.value ELSE Zero.value)
    IN  IF results.exit # "RIPAS_CHANGE" THEN common
        ELSE With(With(With(common, "ripas_base", IpaWord(results.base)),
                       "ripas_top", IpaWord(results.top)),
                  "ripas_value", ResultWord(results, "ripas"))
=============================================================================
