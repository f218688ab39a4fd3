------------------------------ MODULE Processor ------------------------------
(* A Realm's processor: its instructions that may trap (A4.3.4), and the system   *)
(* registers that they show. An instruction is given by the syndrome of its trap. *)
EXTENDS Allowances, Traits

(* `known` has the bits of each register that the log has fixed, if its Realms do  *)
(* nothing but its stimuli. `traps` is TrapsIn of the last entry.                   *)
\* @typeAlias: setting = { value: Str, bits: Str };
\* @typeAlias: processor = { known: Str -> $setting, traps: Int };
\* @type: (Str, Str) => (Str -> $setting);
Setting(register, word) == register :> [value |-> And(word, Interface.keptBits[register]), bits |-> Interface.keptBits[register]]

\* At EL1 on its own stack with interrupts masked, as after a reset (A2.1.2.1) or an exception.
\* @type: Str -> $setting;
AtEl1 == Setting("CurrentEL", "0x4") @@ Setting("SPSel", "0x1") @@ Setting("DAIF", "0x3c0")

\* @type: $processor;
NewProcessor == [known |-> IF Interface.keepsRegisters THEN AtEl1 ELSE Empty, traps |-> 0]

\* @type: $call => Int;
Class(call) == Bits(call.esr, 26, 6)
WaitClass == 1
RegisterClass == 24

\* @type: $call => Bool;
IsRead(call) == Class(call) = RegisterClass /\ Flag(call.esr, 0)

\* The general register of an access, or of a wait's timeout.
\* @type: $call => Int;
Operand(call) == Bits(call.esr, 5, 5)

\* @type: $call => Str;
RegisterOf(call) ==
    IF Class(call) # RegisterClass THEN ""
    ELSE IF Bits(call.esr, 20, 2) = 3 /\ Bits(call.esr, 10, 4) \in {11, 15} THEN "IMPDEF"
    ELSE Get(Interface.systemRegisters, And(call.esr, "0x3ffc1e"), "other")

(* How an instruction may end: "" in the Realm, "exits", or "undefined". A4.3.4 has *)
(* the RMM emulate every register, but only the Host can send an interrupt to       *)
(* another REC or deactivate one there (A6.1). A wait need not trap if it is short. *)
\* @type: ($processor, $call) => Set(Str);
Fates(processor, call) ==
    LET Traps(bit) == (processor.traps \div 2 ^ bit) % 2 = 1
        register == RegisterOf(call)
    IN
    CASE Class(call) = WaitClass ->
            \* A4.3.4.1
            IF Traps(Bits(call.esr, 0, 1)) THEN {"exits"} \union When(~Interface.keepsRegisters, "") ELSE {""}
      \* A2.1.2.4
      [] register = "IMPDEF" -> {"undefined", ImpdefIgnored}
      [] register \in {"ICC_SGI0R_EL1", "ICC_SGI1R_EL1", "ICC_ASGI1R_EL1"} -> {"exits"} \union When(~IsRmm2, "")
      \* In 2.0 the Host sets the GIC's traps itself, which no log shows.
      [] IsRmm2 /\ ~Interface.keepsRegisters /\ Bits(call.esr, 20, 2) = 3 /\ (Bits(call.esr, 10, 4) = 12 \/ register = "ICC_PMR_EL1") ->
            {"", "exits"} \union When(register = "other", "undefined")
      [] register = "ICC_DIR_EL1" -> {""} \union When(Traps(2), "exits")
      [] register = "other" -> {"", "undefined"}
      \* HVC (A4.5)
      [] Class(call) \notin {WaitClass, RegisterClass} -> {"undefined"}
      [] OTHER -> {""}

\* A3.1.3 to A3.1.8. A Realm may be shown the breakpoints that it asked for, or all that it could have.
\* @type: ($features, Str) => Str;
Identity(features, register) ==
    LET Field(count, low) == Hex(Least({count, 15}), low, 0, 0)
        \* PMSVer, TraceBuffer, BRPs and WRPs.
        judged == "0xf00f00f0f000"
    IN  IF register = "ID_AA64PFR0_EL1"
        \* AMU and SVE.
        THEN OneOf({Masked(Field(sve, 32), "0xf00f00000000") : sve \in IF features.sve THEN 1..15 ELSE {0}})
        ELSE OneOf({Masked(Or({Field(bps, 12), Field(wps, 20)}), judged) :
                       bps \in {features.breakpoints, Platform.breakpoints}, wps \in {features.watchpoints, Platform.watchpoints}})

\* What a read leaves in its general register.
\* @type: ($processor, $features, $rec, $call) => Str;
WordRead(processor, features, rec, call) ==
    LET register == RegisterOf(call) IN
    CASE register \in DOMAIN processor.known -> Masked(processor.known[register].value, processor.known[register].bits)
      \* A2.3.3, in the architecture's layout. Bits 30 and 24 are the platform's.
      [] register = "MPIDR_EL1" ->
            Masked(Or({"0x80000000", NumberWord(rec.index % 16), Hex((rec.index \div 16) % 65536, 8, 0, 0),
                       Hex(rec.index \div 2 ^ 20, 32, 0, 0)}), "0xffffffffbeffffff")
      [] register \in {"ID_AA64PFR0_EL1", "ID_AA64DFR0_EL1"} -> Identity(features, register)
      [] register = "IMPDEF" -> Zero.value
      [] OTHER -> Unspecified.value

GicControls == {"ICC_PMR_EL1", "ICC_IGRPEN0_EL1", "ICC_IGRPEN1_EL1"}

Pstate == {"NZCV", "DAIF", "PAN", "UAO", "DIT", "SPSel", "CurrentEL"}

\* The RMM takes an exception to EL1 as the architecture would (A2.1.2). SCTLR_EL1.SPAN is bit 23.
\* @type: (Str -> $setting) => (Str -> $setting);
AfterException(known) ==
    LET fields == {known[field] : field \in Pstate \intersect DOMAIN known}
        saved == [value |-> Or({field.value : field \in fields}), bits |-> Or({field.bits : field \in fields})]
        withPan == IF "SCTLR_EL1" \notin DOMAIN known THEN Drop(known, "PAN")
                   ELSE IF Flag(known["SCTLR_EL1"].value, 23) THEN known ELSE Setting("PAN", "0x400000") @@ known
    IN  ("SPSR_EL1" :> saved) @@ AtEl1 @@ Setting("UAO", "0x0") @@ withPan

\* Where it goes then, if that is known. VBAR_EL1 is zero until the Realm writes it.
\* @type: $processor => Set(Str);
Vectors(processor) ==
    LET known == processor.known
        base == Get(known, "VBAR_EL1", [value |-> Zero.value, bits |-> ""])
        offsets == IF "SPSel" \notin DOMAIN known THEN {"0x0", "0x200"}
                   ELSE {IF known["SPSel"].value = Zero.value THEN "0x0" ELSE "0x200"}
    IN  IF base.bits = Zero.value THEN {} ELSE {Or({base.value, offset}) : offset \in offsets}

(* By REC, after a call that has succeeded. `excepts` is TRUE if the Realm takes an *)
(* exception, and has both values where that is left open.                         *)
\* @type: (Int -> $processor, $machine, $call, $machine, Set(Bool)) => (Int -> $processor);
ProcessorsAfter(processors, m, call, next, excepts) ==
    LET rec == call.rec.granule
        target == call.target.granule
        processor == Get(processors, rec, NewProcessor)
        known == IF ~Interface.keepsRegisters THEN processor.known
                 ELSE IF excepts = {TRUE} THEN AfterException(processor.known)
                 ELSE IF excepts = BOOLEAN THEN DropAll(processor.known, Pstate \union {"SPSR_EL1"})
                 ELSE IF call.name = "INSTRUCTION" /\ ~IsRead(call) /\ RegisterOf(call) \in DOMAIN Interface.keptBits
                 THEN Setting(RegisterOf(call), call.word.value) @@ processor.known
                 ELSE processor.known
        \* A restart may keep a register or reset it.
        restarted == IF "VBAR_EL1" \notin DOMAIN Get(processors, target, NewProcessor).known THEN NewProcessor
                     ELSE [NewProcessor EXCEPT !.known = Put(@, "VBAR_EL1", [value |-> Zero.value, bits |-> Zero.value])]
    IN
    CASE call.name = "REC_DESTROY" -> Drop(processors, rec)
      \* In 2.0 the GIC's state stays in the CPU, for the Host to save and restore.
      [] call.name = "REC_ENTER" ->
            PutUnless(processors, rec, [known |-> IF IsRmm2 THEN DropAll(known, GicControls) ELSE known, traps |-> call.flags], NewProcessor)
      [] call.name = "PSCI_COMPLETE" ->
            IF next.recs[target].runnable = m.recs[target].runnable THEN processors
            ELSE PutUnless(processors, target, restarted, NewProcessor)
      [] OTHER -> IF known = processor.known THEN processors ELSE Put(processors, rec, [processor EXCEPT !.known = known])

\* The words of an exit record that show the Realm's timers (A6.2) and its GIC's controls (A6.1).
\* @type: $processor => (Int -> $word);
RegistersShown(processor) ==
    LET known == processor.known
        timers == Interface.offsets["exit_timers"]
        \* @type: (Str, Int, Str) => (Int -> $word);
        Timer(register, at, bits) ==
            IF register \in DOMAIN known THEN (timers + at) :> Public(Masked(known[register].value, bits)) ELSE Empty
        \* @type: (Str, Int) => Set($setting);
        Control(register, shift) ==
            {[value |-> Hex(Bits(s.value, 0, 8), shift, 0, 0), bits |-> Hex(Bits(s.bits, 0, 8), shift, 0, 0)] :
                s \in {known[r] : r \in {register} \intersect DOMAIN known}}
        controls == Control("ICC_PMR_EL1", 24) \union Control("ICC_IGRPEN0_EL1", 0) \union Control("ICC_IGRPEN1_EL1", 1)
        allButStatus == "0xfffffffffffffffb"
        all == "0xffffffffffffffff"
    IN  Timer("CNTP_CTL_EL0", 0, allButStatus) @@ Timer("CNTP_CVAL_EL0", 8, all)
        @@ Timer("CNTV_CTL_EL0", 16, allButStatus) @@ Timer("CNTV_CVAL_EL0", 24, all)
        @@ IF controls = {} \/ IsRmm2 THEN Empty
           ELSE Interface.offsets["exit_vmcr"] :> Public(Masked(Or({c.value : c \in controls}), Or({c.bits : c \in controls})))

\* The syndrome and the first register of an exit for an instruction. 1.0 never shows which register the Realm used.
\* @type: $call => <<Str, Str>>;
InstructionShown(call) ==
    IF Class(call) = WaitClass
    THEN <<TimedWait(And(call.esr, "0xfc000003"), And(call.esr, "0xfc000001")),
           IF Flag(call.esr, 1) THEN TimedWait(call.word.value, Zero.value) ELSE Zero.value>>
    \* 2.0 has the whole syndrome and no value (A4.3.4.4), but a Host can emulate nothing without the value.
    ELSE IF IsRmm2 THEN <<OneOf({call.esr, And(call.esr, "0xfe3ffc1f"), And(call.esr, "0xfc3ffc1f")}),
                          IF IsRead(call) THEN Zero.value ELSE Either(Zero.value, call.word.value)>>
    ELSE <<Either(And(call.esr, "0xfe3ffc1f"), And(call.esr, "0xfc3ffc1f")), IF IsRead(call) THEN Zero.value ELSE call.word.value>>
=============================================================================
