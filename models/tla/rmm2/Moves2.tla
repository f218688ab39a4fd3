-------------------------------- MODULE Moves2 --------------------------------
(* Every call that can be made of RMM 2.0, with every answer that its firmware may choose. *)
EXTENDS Firmwares, Moves

CONSTANT
    \* How many operations may be under way at once. With none, every command ends at once.
    \* @type: Int;
    Handles

\* @type: Seq(Str);
HandleNames == <<"h1", "h2", "h3">>

\* @type: ($call, Str) => $call;
OnHandle(call, handle) == [call EXCEPT !.word = Public(handle)]

\* Those of an operation under way, and one that is not.
\* @type: $rmm => Set(Str);
HandlesTried(rmm) == DOMAIN rmm.operations \union When(EveryArgument, "h0")

\* @type: ($call, $pa) => $call;
WithList(call, pa) == [call EXCEPT !.buffer = pa, !.number = 1]

\* A list in each page that the command takes, and one that is longer than its page.
\* @type: ($machine, $call) => Set($call);
WithLists(m, call) ==
    LET pages == {pa \in Pas : EveryArgument \/ ListFailures(m, WithList(call, pa)) = {}} IN
    {WithList(call, pa) : pa \in pages}
    \union {[WithList(call, pa) EXCEPT !.number = PageSize] : pa \in {each \in pages : each.offset = 0}}

\* A block is made of granules with numbers.
RunLengths == {1} \union (IF Platform.numbered THEN {Fanout, Fanout * Fanout} ELSE {}) \union When(EveryArgument, 0)

\* @type: ($machine, $rmm, Str) => Set($call);
Moves2(m, rmm, name) ==
    LET call == Named(name)
        rds == {pa \in Pas : EveryArgument \/ RdFailures(m, pa, "RD") = {}}
        granules == {pa \in Pas : pa.offset = 0}
        onHandles == {OnHandle(call, handle) : handle \in HandlesTried(rmm)}
        InTurn(what) == {each \in onHandles : EveryArgument \/ TurnFailures(rmm, each, what) = {}}
    IN
    CASE name \in Delegations ->
            {[call EXCEPT !.granule = pa, !.ipa = [Page(0) EXCEPT !.offset = pa.offset], !.top = top] :
                pa \in Pas, top \in {Page(1)} \union When(EveryArgument, Page(0))}
      [] name = "RTT_DATA_MAP" ->
            {[call EXCEPT !.rd = rd, !.flags = OneDescriptor, !.granule = pa, !.size = size] :
                rd \in rds, pa \in {each \in granules : EveryArgument \/ DataFailures(m, each) = {}}, size \in RunLengths}
      [] name = "RTT_UNPROT_MAP" ->
            {[call EXCEPT !.rd = rd, !.flags = OneDescriptor, !.granule = [pa EXCEPT !.offset = 0], !.size = size,
                          !.descriptor = [NoPa EXCEPT !.offset = pa.offset]] : rd \in rds, pa \in Descriptors, size \in RunLengths}
      [] name \in Unmaps ->
            UNION {{[call EXCEPT !.rd = rd, !.flags = NoAddresses]}
                   \union {WithList([call EXCEPT !.rd = rd, !.flags = NoAddresses], pa) : pa \in IF EveryArgument THEN Pas ELSE {}}
                   \union {each \in WithLists(m, [call EXCEPT !.rd = rd, !.flags = AddressList]) : each.number = 1} : rd \in rds}
      [] name = "RTT_DATA_MAP_INIT" -> {[each EXCEPT !.name = name] : each \in RmiCalls(m, "DATA_CREATE")}
      [] name = "REALM_CREATE" -> {[each EXCEPT !.flags = mec] : each \in RmiCalls(m, name), mec \in {0} \union When(Offer.privateMecs > 0, PrivateMec)}
      [] name \in {"RMM_ACTIVATE", "ATTEST_PLAT_TOKEN_REFRESH"} -> {call}
      [] name \in {"RMM_CONFIG_GET", "RMM_CONFIG_SET"} -> {[call EXCEPT !.buffer = pa] : pa \in Pas}
      [] name = "OP_CONTINUE" -> {[each EXCEPT !.latitude = latitude] : each \in onHandles, latitude \in {"", "continue"}}
      [] name = "OP_CANCEL" -> onHandles
      [] name = "OP_MEM_DONATE" ->
            UNION {WithLists(m, [each EXCEPT !.granule = pa, !.size = 1, !.flags = 0]) : each \in InTurn("donate"), pa \in granules}
      [] name = "OP_MEM_RECLAIM" ->
            UNION {WithLists(m, [each EXCEPT !.granule = Pa(g)]) : each \in InTurn("reclaim"), g \in DOMAIN rmm.loans}
      [] OTHER -> Moves(m, name)

\* @type: $call => Set($call);
WithRanges(call) ==
    IF call.name \in Maps \union Unmaps
    THEN LET isProtected == call.name \in {"RTT_DATA_MAP", "RTT_DATA_UNMAP"}
             whole == [ipaBits |-> Platform.maxIpaBits]
             ends == Ipas \union {EntryStart(ProtectedEnd(whole), PageLevel, 1), PowerOfTwo(whole.ipaBits)}
             ranges == {range \in [base : Ipas, top : ends] :
                           EveryArgument \/ (Before(range.base, range.top) /\ IsProtected(whole, range.base) = isProtected
                                             /\ (isProtected => ~Before(ProtectedEnd(whole), range.top)))}
         IN  {[call EXCEPT !.ipa = range.base, !.top = range.top] : range \in ranges}
    ELSE {[each EXCEPT !.name = call.name] : each \in WithAddresses(AsIn1(call))}

(* A call that would fail is left incomplete only with EveryArgument: it holds nothing, and *)
(* can only do what the same call does if it is made later.                                 *)
\* @type: ($machine, $rmm, $call) => Set($call);
WithLongForms(m, rmm, call) ==
    LET free == {n \in 1..Handles : HandleNames[n] \notin DOMAIN rmm.operations} IN
    {call} \union When(free = {} /\ ~MayEndAtOnce(rmm, call), [call EXCEPT !.latitude = "no handle"])
           \union IF \/ free = {} \/ AsIn1(call).name \notin Stateful
                     \/ ~EveryArgument /\ Attempt2(m, rmm, call).outcome.failed # {} THEN {}
                  ELSE {[OnHandle(call, HandleNames[Least(free)]) EXCEPT !.latitude = latitude] : latitude \in LongForms}
===============================================================================
