------------------------------- MODULE Readings -------------------------------
(* From registers and parameter blocks to `rmm`'s calls. Numbers and layouts   *)
(* come from the interface table, rmi-1.0.toml, and from a manifest's. Where   *)
(* the interface leaves a firmware a choice, a call has several readings.      *)
EXTENDS Commands, Words

CONSTANT
    (* @type: { codes: Str -> Int, offsets: Str -> Int, sizes: Str -> Int, results: Str -> Seq(Str),
                listRegisters: Int, psciIds: Set(Str), optionalPsciIds: Set(Str),
                realmCalls: Set(Str), psciCalls: Set(Str), agents: Set(Str), keepsRegisters: Bool,
                systemRegisters: Str -> Str, keptBits: Str -> Str,
                allowances: Set(Str), allowed: Set(Str), bits: Str -> Seq(Int) };
    *)
    Interface

\* With those that a design adds.
ByRealms == TLCEval(RealmNames \union ProcessorNames \union Interface.realmCalls)

\* @type: ($machine, $call, Str, Int) => Str;
Item(m, call, field, n) == Load(m, call.buffer.granule, Interface.offsets[field] + 8 * n).value

\* The granules of a call that maps or unmaps one entry. In 2.0 it has their number as its `size`.
\* @type: ($pa, $call) => Set(Int);
BlockAt(first, call) == first.granule..(first.granule + Greatest({call.size, 1}) - 1)

ConfigGic == 24
ConfigPersonalisation == 512

\* These have one byte (B4.4.12). The rest of their words should be zero, and so may be read.
NarrowFields == {"s2sz", "sve_vl", "num_bps", "num_wps", "pmu_num_ctrs"}

\* @type: ($call, Str) => Int;
WidthOf(call, field) == IF call.latitude = "narrow" /\ field \in NarrowFields THEN 8 ELSE 8 * Get(Interface.sizes, field, 8)

\* B4.4.12
\* @type: ($machine, $call) => Set($realmParams);
RealmParamsIn(m, call) ==
    LET Word(field) == Item(m, call, field, 0)
        Sized(field) == Low(Word(field), WidthOf(call, field), FALSE)
        Field(field) == Unsigned(Word(field), WidthOf(call, field))
        personalisation == TLCEval([offset \in {ConfigPersonalisation + 8 * n : n \in 0..7} |->
                                       Public(Item(m, call, "rpv", (offset - ConfigPersonalisation) \div 8))])
        measured == [flags |-> Word("realm_flags"), s2sz |-> Sized("s2sz"), sve |-> Sized("sve_vl"),
                     bps |-> Sized("num_bps"), wps |-> Sized("num_wps"), pmu |-> Sized("pmu_num_ctrs"),
                     hash |-> Sized("hash")]
        params ==
            [lpa2 |-> Flag(Word("realm_flags"), 0), sve |-> Flag(Word("realm_flags"), 1),
             pmu |-> Flag(Word("realm_flags"), 2), ipaBits |-> Field("s2sz"),
             sveLength |-> Field("sve_vl"), breakpoints |-> Field("num_bps"),
             watchpoints |-> Field("num_wps"), counters |-> Field("pmu_num_ctrs"),
             hash |-> Field("hash"), vmid |-> IF IsRmm2 THEN 0 ELSE Field("vmid"), root |-> AsPa(Word("rtt_base")),
             level |-> Signed(Word("rtt_level_start")), roots |-> Field("rtt_num_start"),
             config |-> (0 :> Public(Sized("s2sz"))) @@ (HashOffset :> Public(Sized("hash"))) @@ personalisation
                        @@ IF IsRmm2 THEN ConfigGic :> Unspecified ELSE Empty,
             measured |-> Digest(measured)]
    \* Only some hardware can give a Realm a PMU with no counters.
    IN  {params} \union When(params.pmu /\ params.counters = 0, [params EXCEPT !.counters = Huge])

MaxAux == 16

\* The REC index that an mpidr packs, or -1 if it has other bits set.
\* A2.3.3
\* @type: Str => Int;
RecIndex(mpidr) ==
    IF And(mpidr, "0xffffff0f") = mpidr THEN Bits(mpidr, 0, 4) + 16 * Bits(mpidr, 8, 24) ELSE -1

\* The count of auxiliary granules is a word, of which TF-RMM reads half.
\* B4.4.19
\* @type: ($machine, $call) => Set($recParams);
RecParamsIn(m, call) ==
    LET Word(field) == Item(m, call, field, 0)
        registers == TLCEval([i \in 0..7 |-> Item(m, call, "rec_gprs", i)])
        \* @type: Int => $pa;
        Aux(i) == AsPa(Item(m, call, "aux", i - 1))
    IN  {[runnable |-> Flag(Word("rec_flags"), 0), index |-> RecIndex(Word("mpidr")), auxCount |-> count,
          aux |-> Sequence(Least({count, MaxAux}), Aux), registers |-> registers,
          measured |-> Digest([flags |-> Word("rec_flags"), pc |-> Word("pc"), registers |-> registers])] :
            count \in IF IsRmm2 THEN {0} ELSE {Signed(Word("num_aux")), Unsigned(Word("num_aux"), 32)}}

\* The interrupt in a list register, and whether it is one on every GIC, or on none.
\* @type: Str => Int;
Interrupt(list) == Unsigned(list, 32)
AlwaysInterrupt(id) == id <= 1019 \/ id \in 8192..(2 ^ 16 - 1)
NeverInterrupt(id) == id \in 1020..1055 \/ id \in 1120..4095 \/ id \in 5120..8191 \/ id >= 2 ^ 24

(* The Host may set only bits 7:1 and 14 of the GIC control word, and no list  *)
(* register may be linked to a hardware interrupt (A6.1). One in use may not   *)
(* repeat the interrupt of another. One with only a state, a group, a 4-bit    *)
(* priority, the EOI bit and an interrupt is valid; whether any other is       *)
(* depends on the GIC.                                                         *)
\* @type: ($machine, $call) => Set(Bool);
GicValidity(m, call) ==
    LET control == Item(m, call, "gicv3_hcr", 0)
        first == Interface.offsets["gicv3_lrs"]
        set == {at \in DOMAIN Contents(m, call.buffer.granule) : (at - first) \in 0..(8 * Interface.listRegisters - 1)}
        List(at) == Load(m, call.buffer.granule, at).value
        used == {at \in set : Bits(List(at), 62, 2) # 0}
        Forbidden(list) == And(list, "0x20001dff00000000") # Zero.value \/ NeverInterrupt(Interrupt(list))
        Plain(list) == And(list, "0xd0f00200ffffffff") = list /\ AlwaysInterrupt(Interrupt(list))
    \* In 2.0 the Host programs the GIC itself, which no log shows.
    IN  IF IsRmm2 THEN {TRUE} \union When(~Interface.keepsRegisters, FALSE)
        ELSE IF \/ And(control, "0x40fe") # control
                \/ \E at \in used : Forbidden(List(at))
                \/ ~Departs(call, "idle_list_register_unchecked") /\ \E at \in set : Flag(List(at), 61)
                \/ Cardinality({Interrupt(List(at)) : at \in used}) < Cardinality(used)
        THEN {FALSE}
        ELSE IF \A at \in set : at \in used /\ Plain(List(at)) THEN {TRUE} ELSE BOOLEAN

\* With the inject flag, the MMIO flag is ignored (A4.2.3) or may still fail the call (B4.3.14.2).
\* @type: ($machine, $call) => Set($entryFlags);
EntryFlagsIn(m, call) ==
    LET flags == Item(m, call, "entry_flags", 0)
    IN  [emulated : {Flag(flags, 0)} \union When(Flag(flags, 1), FALSE),
         inject : {Flag(flags, 1)}, reject : {Flag(flags, 4)}, gicValid : GicValidity(m, call)]

\* @type: ($machine, $call) => (Int -> $word);
EntryRegistersIn(m, call) ==
    LET first == Interface.offsets["entry_gprs"]
        set == {offset \in DOMAIN Contents(m, call.buffer.granule) : (offset - first) \in 0..(8 * 30)}
    IN  TLCEval([n \in {(offset - first) \div 8 : offset \in set} |-> Load(m, call.buffer.granule, first + 8 * n)])

\* Bit 0 traps WFI, bit 1 WFE (B4.4.15), and bit 2 the deactivation of an interrupt (A6.1).
\* @type: ($machine, $call) => Int;
TrapsIn(m, call) ==
    Bits(Item(m, call, "entry_flags", 0), 2, 2) + IF IsRmm2 THEN 0 ELSE 4 * Bits(Item(m, call, "gicv3_hcr", 0), 14, 1)

Fetchers == {"REALM_CREATE", "REC_CREATE", "REC_ENTER", "DATA_CREATE"}

\* The call with what its Host buffer holds now, if that can be read.
\* @type: ($machine, $call) => Set($call);
WithBuffer(m, call) ==
    IF call.name \notin Fetchers \/ call.fetched \/ ~Accessible(m, call.buffer, "ns") THEN {call}
    ELSE LET read == [call EXCEPT !.fetched = call.buffer.offset = 0] IN
         CASE call.name = "REALM_CREATE" -> {[read EXCEPT !.realmParams = p] : p \in RealmParamsIn(m, call)}
           [] call.name = "REC_CREATE" -> {[read EXCEPT !.recParams = p] : p \in RecParamsIn(m, call)}
           [] call.name = "REC_ENTER" ->
                 {[read EXCEPT !.entry = flags, !.words = EntryRegistersIn(m, call), !.flags = TrapsIn(m, call)] :
                     flags \in EntryFlagsIn(m, call)}
           [] call.name = "DATA_CREATE" -> {[read EXCEPT !.words = Contents(m, call.buffer.granule)]}

-------------------------------------------------------------------------------

\* @type: (Str -> Str) => Str;
AbortAccess(args) ==
    LET status == Bits(args["esr"], 0, 6)
        fetch == Bits(args["esr"], 26, 6) # 36
    IN  IF status = 16 \/ status \in 19..23 THEN (IF fetch THEN "external fetch" ELSE "external")
        ELSE IF fetch THEN "fetch"
        ELSE IF Flag(args["esr"], 6) THEN "store" ELSE "load"

\* @type: Seq(Str);
DataArguments == <<"data0", "data1", "data2", "data3", "data4", "data5", "data6", "data7">>

\* @type: (Str, Str -> Str) => Set($call);
Readings(name, args) ==
    LET Has(field) == field \in DOMAIN args
        PaIn(field) == IF Has(field) THEN AsPa(args[field]) ELSE NoPa
        IpaIn(field) == IF Has(field) THEN AsIpa(args[field]) ELSE NoIpa
        NumberIn(field) == IF Has(field) THEN Signed(args[field]) ELSE Blank
        call == [NoCall EXCEPT
                    !.name = name, !.rd = PaIn("rd"), !.rec = PaIn("rec"), !.target = PaIn("target"),
                    !.granule = PaIn("granule"), !.buffer = PaIn("buffer"), !.descriptor = PaIn("descriptor"),
                    !.ipa = IpaIn("ipa"), !.top = IpaIn("top"), !.level = NumberIn("level"),
                    !.number = NumberIn("number"), !.size = NumberIn("size"), !.flags = NumberIn("flags"),
                    !.word = IF Has("word") THEN Public(args["word"]) ELSE Unspecified]
        RipasIn(word) == IF word = "0x0" THEN "EMPTY" ELSE IF word = "0x1" THEN "RAM" ELSE "invalid"
        Extension(n) == Low(args[DataArguments[n + 1]], 8 * Least({8, call.size - 8 * n}), FALSE)
    IN
    \* Their other bits should be zero (B5.3.6.1.1), and so may be read or ignored.
    CASE name = "IPA_STATE_SET" ->
            {[call EXCEPT !.ripas = ripas, !.flags = flags] :
                ripas \in {RipasIn(Low(args["ripas"], width, FALSE)) : width \in {8, 32, 64}},
                flags \in {Bits(args["flags"], 0, 1), IF Low(args["flags"], 32, FALSE) = "0x1" THEN 1 ELSE 0}}
      [] name = "RTT_MAP_UNPROTECTED" -> {call, [call EXCEPT !.latitude = "strict"]}
      [] Has("faulted") -> {call, [call EXCEPT !.latitude = "external"]}
      [] name = "ATTESTATION_TOKEN_CONTINUE" -> {call, [call EXCEPT !.latitude = "last"]}
      [] name = "MEASUREMENT_EXTEND" ->
            {[call EXCEPT !.words = TLCEval([n \in {i \in 0..7 : 8 * i < call.size} |-> Public(Extension(n))])]}
      \* A target's mpidr may have to be exact, or its other bits may be ignored.
      [] name \in {"CPU_ON", "AFFINITY_INFO"} ->
            {[call EXCEPT !.number = index] :
                index \in {RecIndex(args["mpidr"])}
                          \union When(Bits(args["mpidr"], 32, 8) = 0, RecIndex(And(args["mpidr"], "0xffff0f")))}
      [] name = "PSCI_FEATURES" ->
            LET id == Low(args["function"], 32, FALSE) IN
            {[call EXCEPT !.flags = flags] :
                flags \in IF id \in Interface.optionalPsciIds THEN {0, 1}
                          ELSE {IF id \in Interface.psciIds THEN 1 ELSE 0}}
      [] name = "REALM_ABORT" ->
            {[call EXCEPT !.esr = args["esr"], !.access = AbortAccess(args),
                          !.flags = IF AbortAccess(args) = "fetch" THEN 0 ELSE Bits(args["esr"], 24, 1)]}
      [] name \in {"SERROR", "INSTRUCTION"} -> {[call EXCEPT !.esr = args["esr"]]}
      [] name = "ATTESTATION_TOKEN_INIT" ->
            {[call EXCEPT !.words = TLCEval([n \in 0..7 |-> Public(args[DataArguments[n + 1]])])]}
      [] OTHER -> {call}
=============================================================================
