-------------------------------- MODULE Calls --------------------------------
(* What goes into a command and what comes out. Every call has the same       *)
(* fields, as Apalache's types require; those it does not use stay blank.     *)
EXTENDS Machine

\* `measured` names the parameters that go into the initial measurement.
(* @typeAlias: realmParams = {
     lpa2: Bool, sve: Bool, pmu: Bool, ipaBits: Int, sveLength: Int, breakpoints: Int,
     watchpoints: Int, counters: Int, hash: Int, vmid: Int, root: $pa, level: Int, roots: Int,
     config: Int -> $word, measured: Str };
*)
\* `index` is the REC index that the mpidr packs, or -1 if it has other bits set.
(* @typeAlias: recParams = {
     runnable: Bool, index: Int, auxCount: Int, aux: Seq($pa), registers: Int -> Str, measured: Str };
*)
\* @typeAlias: entryFlags = { emulated: Bool, inject: Bool, reject: Bool, gicValid: Bool };
(* `granule` is the one that the command delegates or takes into use, and     *)
(* `buffer` the Host's page of parameters or data. `fetched` says that an     *)
(* earlier step has read the buffer. `word` is what is stored; in a Realm's   *)
(* call, also what its registers hold. `words` are the Host's registers in    *)
(* the run page, fetched data, or what extends a measurement. `access` is     *)
(* "load", "store", "fetch", or for a memory error "external" or "external    *)
(* fetch". `latitude` settles what the interface leaves to the firmware.      *)
(* @typeAlias: call = {
     name: Str, rd: $pa, rec: $pa, target: $pa, granule: $pa, buffer: $pa, descriptor: $pa,
     fetched: Bool, ipa: $ipa, top: $ipa, level: Int, flags: Int, number: Int, size: Int,
     ripas: Str, word: $word, words: Int -> $word, access: Str, esr: Str, latitude: Str,
     realmParams: $realmParams, recParams: $recParams, entry: $entryFlags };
*)
\* @typeAlias: failure = { name: Str, status: Str, index: Int };
(* A result that is blank is not defined. `runs` says that the Realm runs     *)
(* next, with `status` and the other results of the call that `answers`       *)
(* names. `exit` gives the reason why it stopped, `shown` all of its data     *)
(* that the Host then sees, and `exitLost` that the run page was gone.        *)
(* @typeAlias: results = {
     granule: $pa, base: $ipa, top: $ipa, level: Int, hipas: Str, ripas: Str, count: Int,
     lowest: Int, highest: Int, features: Str, word: $word, fault: Bool, runs: Bool,
     answers: Str, status: Str, response: Str, registers: Int -> Str, history: Str,
     exit: Str, shown: Int -> $word, exitLost: Bool };
*)
\* With several failures, the status of any of them may be returned.
\* @typeAlias: outcome = { failed: Set($failure), results: $results, next: $machine };
CallTypes == TRUE

NoWord == Public("")

\* @type: $call;
NoCall ==
    [name |-> "", rd |-> NoPa, rec |-> NoPa, target |-> NoPa, granule |-> NoPa, buffer |-> NoPa,
     descriptor |-> NoPa, fetched |-> FALSE, ipa |-> NoIpa, top |-> NoIpa, level |-> Blank,
     flags |-> Blank, number |-> Blank, size |-> Blank, ripas |-> "", word |-> NoWord, words |-> Empty,
     access |-> "", esr |-> "", latitude |-> "",
     realmParams |-> [lpa2 |-> FALSE, sve |-> FALSE, pmu |-> FALSE, ipaBits |-> 0,
                      sveLength |-> 0, breakpoints |-> 1, watchpoints |-> 1, counters |-> 0,
                      hash |-> 0, vmid |-> 0, root |-> NoPa, level |-> 0, roots |-> 1,
                      config |-> 0 :> Foreign, measured |-> ""],
     recParams |-> [runnable |-> TRUE, index |-> Blank, auxCount |-> 0, aux |-> <<>>,
                    registers |-> Empty, measured |-> ""],
     entry |-> [emulated |-> FALSE, inject |-> FALSE, reject |-> FALSE, gicValid |-> TRUE]]

\* @type: $results;
NoResults ==
    [granule |-> NoPa, base |-> NoIpa, top |-> NoIpa, level |-> Blank, hipas |-> "", ripas |-> "",
     count |-> Blank, lowest |-> Blank, highest |-> Blank, features |-> "", word |-> NoWord,
     fault |-> FALSE, runs |-> FALSE, answers |-> "", status |-> "", response |-> "",
     registers |-> Empty, history |-> "", exit |-> "", shown |-> Empty, exitLost |-> FALSE]

\* What a running REC does, and what else is not an RMI command.
RealmNames ==
    {"REALM_READ", "REALM_WRITE", "REALM_ABORT", "IRQ", "RSI_VERSION", "RSI_FEATURES", "MEASUREMENT_READ",
     "MEASUREMENT_EXTEND", "ATTESTATION_TOKEN_INIT", "ATTESTATION_TOKEN_CONTINUE", "REALM_CONFIG",
     "IPA_STATE_SET", "IPA_STATE_GET", "HOST_CALL", "PSCI_VERSION", "PSCI_FEATURES", "CPU_SUSPEND", "CPU_OFF",
     "CPU_ON", "AFFINITY_INFO", "SYSTEM_OFF", "SYSTEM_RESET", "UNKNOWN_REALM_CALL", "OTHER_REALM_CALL"}
\* These touch nothing but the processor, so only the judge and its traces have them.
ProcessorNames == {"FIQ", "SERROR", "INSTRUCTION"}
OutsideNames == {"HOST_READ", "HOST_WRITE", "SECURE_DELEGATE", "SECURE_UNDELEGATE"}

\* @type: $machine => Set(Int);
RunningRecs(m) == {granule \in DOMAIN m.recs : IsRunning(m.recs[granule])}

\* PSCI's status, as the Host gives it to PSCI_COMPLETE.
Denied == -3

\* @type: Str => $call;
Named(name) == [NoCall EXCEPT !.name = name]

\* From the specification; see Allowances.tla.
\* @type: ($call, Str) => Bool;
Departs(call, allowance) == call.latitude = allowance

\* @type: (Bool, Str, Str, Int) => Set($failure);
Fails(holds, name, status, index) ==
    IF holds THEN {[name |-> name, status |-> status, index |-> index]} ELSE {}

\* @type: (Bool, Str) => Set($failure);
Input(holds, name) == Fails(holds, name, "ERROR_INPUT", 0)

\* Conditions that have a meaning only once the earlier ones are false. It also orders them.
\* B1.6
\* @type: (Set($failure), Set($failure)) => Set($failure);
Then(earlier, later) == IF earlier # {} THEN earlier ELSE later

\* @type: ($machine, Set($failure), $results) => $outcome;
Refused(m, failed, results) == [failed |-> failed, results |-> results, next |-> m]

\* @type: ($results, $machine) => $outcome;
Done(results, next) == [failed |-> {}, results |-> results, next |-> next]

\* @type: ($machine, Set($failure), $results, $machine) => $outcome;
Unless(m, failed, results, next) ==
    IF failed # {} THEN Refused(m, failed, NoResults) ELSE Done(results, next)

\* @type: $outcome => Set(Str);
FailedNames(outcome) == {failure.name : failure \in outcome.failed}

-------------------------------------------------------------------------------
\* Conditions on one argument, under the compliance suite's names

\* @type: ($pa, Bool, Str, Str, Str) => Set($failure);
AddressFailures(pa, fit, align, bound, unfit) ==
    Input(pa.offset # 0, align) \union Then(Input(~IsMemory(pa), bound), Input(~fit, unfit))

\* @type: ($machine, $pa, Str) => Bool;
Is(m, pa, state) == StateOf(m, pa.granule) = state

\* @type: ($machine, $pa, Str) => Set($failure);
RdFailures(m, pa, state) ==
    AddressFailures(pa, Is(m, pa, state), "rd_align", "rd_bound", "rd_state")

\* @type: ($machine, $pa) => Set($failure);
RecFailures(m, pa) ==
    AddressFailures(pa, Is(m, pa, "REC"), "rec_align", "rec_bound", "rec_gran_state")

Rmi10 == 65536
RmiRevision == IF IsRmm2 THEN 2 * Rmi10 ELSE Rmi10

\* @type: ($machine, $call) => $realm;
RealmOf(m, call) == m.realms[call.rd.granule]

\* @type: $realm => Set($failure);
NotNew(realm) == Fails(realm.state # "NEW", "realm_state", "ERROR_REALM", 0)

\* @type: ($machine, $call) => $rec;
RecOf(m, call) == m.recs[call.rec.granule]

\* @type: $rec => Set($failure);
Running(rec) == Fails(IsRunning(rec), "rec_running", "ERROR_REC", 0)

\* @type: ($machine, $pa) => Set($failure);
RttFailures(m, pa) ==
    AddressFailures(pa, Is(m, pa, "DELEGATED"), "rtt_align", "rtt_bound", "rtt_state")

\* @type: ($machine, $pa) => Set($failure);
AuxFailures(m, pa) ==
    Input(pa.offset # 0, "aux_align") \union Input(~IsMemory(pa) \/ ~Is(m, pa, "DELEGATED"), "aux_state")

\* @type: ($machine, $pa) => Set($failure);
DataFailures(m, pa) ==
    AddressFailures(pa, Is(m, pa, "DELEGATED") \/ ~On("data_must_be_unused"),
                    "data_align", "data_bound", "data_state")

\* @type: ($machine, $pa) => Set($failure);
SourceFailures(m, pa) ==
    AddressFailures(pa, Accessible(m, pa, "ns") \/ ~On("source_must_be_non_secure"),
                    "src_align", "src_bound", "src_pas")

\* @type: ($machine, $call) => Set($failure);
BufferFailures(m, call) ==
    LET readable == Accessible(m, call.buffer, "ns") IN
    CASE call.fetched -> {}
      [] call.name = "DATA_CREATE" -> SourceFailures(m, call.buffer)
      [] call.name = "REC_ENTER" ->
            AddressFailures(call.buffer, readable, "run_align", "run_bound", "run_pas")
      [] OTHER -> AddressFailures(call.buffer, readable, "params_align", "params_bound", "params_pas")
=============================================================================
