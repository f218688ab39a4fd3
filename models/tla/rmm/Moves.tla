--------------------------------- MODULE Moves ---------------------------------
(* Every call that the Host, the Secure world and the Realms can make. Reads     *)
(* change nothing, so they are the invariants' observations instead.             *)
EXTENDS Calls

CONSTANTS
    \* The calls that are made. Only narrower searches, for longer attacks, leave any out.
    \* @type: Set(Str);
    Issued,
    \* The values that arguments are drawn from.
    \* @type: Set($pa);
    Pas,
    \* @type: Set($ipa);
    Ipas,
    \* @type: Set(Int);
    Levels,
    \* @type: Set($pa);
    Descriptors,
    \* @type: Set($realmParams);
    RealmParams,
    \* @type: Set($recParams);
    RecParams,
    \* @type: Set($entryFlags);
    EntryFlags,
    (* FALSE skips a call when one argument alone gets it refused, by the        *)
    (* command's own condition. Such a call changes nothing, which the checks    *)
    (* with TRUE confirm; it saves nine tenths of the time.                      *)
    \* @type: Bool;
    EveryArgument

\* @type: Set($ipa);
Pages == {ipa \in Ipas : ipa.offset = 0}

\* @type: Set($pa) => Set($recParams);
WithAux(pas) ==
    {params \in RecParams : params.auxCount = 0}
    \union {[params EXCEPT !.aux = <<pa>>] : params \in {p \in RecParams : p.auxCount = 1}, pa \in pas}

\* The commands that take an IPA and a level or a range, given their other arguments.
\* @type: $call => Set($call);
WithAddresses(call) ==
    CASE call.name \in {"RTT_CREATE", "RTT_DESTROY", "RTT_FOLD", "RTT_READ_ENTRY", "RTT_UNMAP_UNPROTECTED"} ->
            {[call EXCEPT !.ipa = ipa, !.level = level] : ipa \in Ipas, level \in Levels}
      [] call.name = "RTT_MAP_UNPROTECTED" ->
            LET places == {ipa \in Ipas : EveryArgument \/ ~IsProtected([ipaBits |-> Platform.maxIpaBits], ipa)} IN
            {[call EXCEPT !.ipa = ipa, !.level = level, !.descriptor = descriptor] :
                ipa \in places, level \in Levels, descriptor \in Descriptors}
      [] call.name \in {"RTT_INIT_RIPAS", "RTT_SET_RIPAS"} ->
            {[call EXCEPT !.ipa = base, !.top = top] : base \in Ipas, top \in Ipas}
      [] call.name \in {"DATA_CREATE", "DATA_CREATE_UNKNOWN", "DATA_DESTROY"} ->
            {[call EXCEPT !.ipa = ipa] : ipa \in Ipas}
      [] call.name = "PSCI_COMPLETE" -> {[call EXCEPT !.number = status] : status \in {0, -1, Denied}}
      [] OTHER -> {call}

\* @type: ($call, $entryFlags) => $call;
WithEntryFlags(call, flags) == [call EXCEPT !.entry = flags, !.words = 0 :> Foreign]

\* @type: ($machine, Str) => Set($call);
RmiCalls(m, name) ==
    LET \* @type: ($pa => Set($failure)) => Set($pa);
        Tried(Failures(_)) == {pa \in Pas : EveryArgument \/ Failures(pa) = {}}
        call == Named(name)
        rds == Tried(LAMBDA pa : RdFailures(m, pa, "RD"))
        recs == Tried(LAMBDA pa : RecFailures(m, pa))
        unused == Tried(LAMBDA pa : RttFailures(m, pa))
        data == Tried(LAMBDA pa : DataFailures(m, pa))
        buffers == Tried(LAMBDA pa : BufferFailures(m, [call EXCEPT !.buffer = pa]))
    IN
    CASE name = "VERSION" -> {[call EXCEPT !.number = n] : n \in {RmiRevision, RmiRevision + 1}}
      [] name = "FEATURES" -> {[call EXCEPT !.number = n] : n \in {0, 1}}
      [] name \in {"GRANULE_DELEGATE", "GRANULE_UNDELEGATE"} -> {[call EXCEPT !.granule = g] : g \in Pas}
      [] name = "REALM_CREATE" ->
            {[call EXCEPT !.rd = rd, !.buffer = buffer, !.realmParams = [params EXCEPT !.root = root]] :
                rd \in unused, buffer \in buffers, root \in unused, params \in RealmParams}
      [] name = "REC_CREATE" ->
            {[call EXCEPT !.rd = rd, !.rec = rec, !.buffer = buffer, !.recParams = params] :
                rd \in rds, rec \in unused, buffer \in buffers, params \in WithAux(Tried(LAMBDA pa : AuxFailures(m, pa)))}
      [] name = "REC_DESTROY" -> {[call EXCEPT !.rec = rec] : rec \in recs}
      [] name = "REC_ENTER" ->
            {WithEntryFlags([call EXCEPT !.rec = rec, !.buffer = run], flags) :
                rec \in recs, run \in buffers, flags \in EntryFlags}
      [] name = "PSCI_COMPLETE" -> {[call EXCEPT !.rec = rec, !.target = target] : rec \in recs, target \in recs}
      [] name = "RTT_CREATE" -> {[call EXCEPT !.rd = rd, !.granule = rtt] : rd \in rds, rtt \in unused}
      [] name = "RTT_SET_RIPAS" -> {[call EXCEPT !.rd = rd, !.rec = rec] : rd \in rds, rec \in recs}
      [] name = "DATA_CREATE" ->
            {[call EXCEPT !.rd = rd, !.granule = g, !.buffer = src, !.flags = 1] :
                rd \in rds, g \in data, src \in buffers}
      [] name = "DATA_CREATE_UNKNOWN" -> {[call EXCEPT !.rd = rd, !.granule = g] : rd \in rds, g \in data}
      [] OTHER -> {[call EXCEPT !.rd = rd] : rd \in rds}

\* @type: Str => Set($call);
OutsideCalls(name) ==
    IF name = "HOST_WRITE"
    THEN {[Named(name) EXCEPT !.granule = pa, !.word = Foreign] : pa \in {a \in Pas : a.offset = 0}}
    ELSE {[Named(name) EXCEPT !.granule = pa] : pa \in Pas}

\* A Realm's registers always hold its secret. Its loads are steps only where they abort.
\* @type: (Str, Int) => Set($call);
RealmCalls(name, rec) ==
    LET call == [Named(name) EXCEPT !.rec = Pa(rec), !.word = SecretOf(Nobody)]
        ranges == {range \in [base : Ipas, top : Ipas] : EveryArgument \/ Before(range.base, range.top)}
        \* @type: Set(a) => Set(a);
        OrRefused(values) == IF EveryArgument THEN values ELSE {}
        slots == {0, 1} \union OrRefused({5})
        \* @type: Set(<<Int, Int>>);
        pieces == {<<0, 8>>} \union OrRefused({<<4096, 8>>, <<4088, 16>>, <<16, -8>>, <<0, -8>>})
    IN
    CASE name \in {"REALM_READ", "REALM_WRITE"} -> {[call EXCEPT !.ipa = ipa] : ipa \in Pages}
      \* Aborts with a valid syndrome come of the two above.
      [] name = "REALM_ABORT" ->
            {[call EXCEPT !.ipa = ipa, !.access = access, !.flags = 0] :
                ipa \in Pages, access \in {"load", "store", "fetch", "external"}}
      [] name \in {"REALM_CONFIG", "HOST_CALL"} -> {[call EXCEPT !.ipa = ipa] : ipa \in Ipas}
      [] name = "ATTESTATION_TOKEN_CONTINUE" ->
            {[call EXCEPT !.ipa = ipa, !.number = piece[1], !.size = piece[2], !.latitude = latitude] :
                ipa \in Ipas, piece \in pieces, latitude \in {"", "last"}}
      [] name = "IPA_STATE_SET" ->
            {[call EXCEPT !.ipa = range.base, !.top = range.top, !.ripas = ripas, !.flags = flags] :
                range \in ranges, ripas \in {"EMPTY", "RAM"}, flags \in {0, 1}}
      [] name = "IPA_STATE_GET" -> {[call EXCEPT !.ipa = range.base, !.top = range.top] : range \in ranges}
      [] name = "INSTRUCTION" -> {[call EXCEPT !.latitude = "exits"]}
      [] name = "RSI_VERSION" -> {[call EXCEPT !.number = Rmi10]}
      [] name = "MEASUREMENT_READ" -> {[call EXCEPT !.number = slot] : slot \in slots}
      [] name = "MEASUREMENT_EXTEND" ->
            {[call EXCEPT !.number = slot, !.size = size, !.words = 0 :> call.word] :
                slot \in slots, size \in {8} \union OrRefused({72})}
      [] name = "CPU_ON" -> {[call EXCEPT !.number = n, !.ipa = Page(0)] : n \in 0..Platform.maxRecs}
      [] name = "AFFINITY_INFO" -> {[call EXCEPT !.number = n, !.level = 0] : n \in 0..Platform.maxRecs}
      [] OTHER -> {call}

\* Each is completed by WithAddresses; one set of them all would take TLC quadratic time.
\* @type: ($machine, Str) => Set($call);
Moves(m, name) ==
    IF name \in RealmNames \union ProcessorNames THEN UNION {RealmCalls(name, rec) : rec \in RunningRecs(m)}
    ELSE IF name \in OutsideNames THEN OutsideCalls(name)
    ELSE RmiCalls(m, name)
=============================================================================
