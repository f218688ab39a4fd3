------------------------------ MODULE PortalWalks ------------------------------
(* Where the suite's walks go, and what they look at. No verdict rests on this. *)
EXTENDS MCPortal, Rulings

NoCall == NoRequest

\* What nobody is there to ask for must not happen.
\* @type: ($soc, $request) => $answer;
Asked(m, c) == IF Possible(m, c) THEN Outcome(m, c) ELSE Unless(m, {"impossible"}, m)

\* @type: ($soc, $request) => Seq(Str);
Situation(m, c) ==
    LET a == AssignmentOf(m, c.device) IN
    IF c.name \in {"DMA_ISSUE", "DMA_LAND"} \/ c.page = ""
    THEN <<a.state, IF c.device \in DOMAIN m.handovers THEN Head(m.handovers[c.device]) ELSE "",
           IF c.device \in DOMAIN m.flights THEN "in flight" ELSE "">>
    ELSE <<IF c.page \in Pages THEN "page" ELSE IF c.page \in Devices THEN "device" ELSE c.page,
           GpiIn(m, "normal", c.page), c.via>>

\* Lowering needs the Realm that a request names. A refused destruction leaves a Realm in pieces.
\* @type: ($soc, $request) => { failed: Set(Str), next: $soc, situation: Seq(Str), pointless: Bool, final: Bool };
Try(m, c) ==
    LET answer == Asked(m, c) IN
    [Attempt(answer, Situation(m, c)) EXCEPT !.final = c.name = "REALM_DESTROY" /\ answer.failed # {},
                                             !.pointless = answer.failed = {"impossible"} /\ {c.realm, c.agent} # {Nobody}]

\* Each walk dwells on one page and one device, so that its requests meet.
PageOf(theme) == CASE theme % 4 = 2 -> "p2" [] theme % 4 = 3 -> "p3" [] OTHER -> "p1"
DeviceOf(theme) == IF theme % 5 = 0 THEN "npu" ELSE "gpu"

\* @type: (Int, a) => Seq(a);
Times(count, item) == Sequence(count, LAMBDA n : item)

\* For each field of a request, what it is drawn from.
\* @type: (Str, Int) => { page: Seq(Str), device: Seq(Str), realm: Seq(Int), vmid: Seq(Int), genuine: Seq(Bool), op: Seq(Str), agent: Seq(Int), via: Seq(Str) };
Choices(name, theme) ==
    LET accesses == name \in {"READ", "WRITE", "SUBMIT"}
        \* @type: Set($request);
        like == IF accesses \/ name \notin Tried THEN {} ELSE Requests(name)
        \* @type: (Bool, Seq(a)) => Seq(a);
        If(has, values) == IF has THEN values ELSE <<>>
    IN  [page |-> If(accesses \/ \E c \in like : c.page # "",
                     Times(12, PageOf(theme)) \o Times(3, DeviceOf(theme)) \o If(name = "REC_ENTER", Times(10, ""))
                     \o <<"p1", "p2", "p3", "p1", "p2", "p3", "gpu", "npu", "smmu", "smmu", "tables", "tables",
                          "device_gpc", "device_gpt", "cpu_gpts", "cpu_gpc">>),
         device |-> If(name = "SUBMIT" \/ \E c \in like : c.device # "",
                       Times(4, DeviceOf(theme)) \o <<"gpu", "npu">> \o If(name = "RSI_ATTACH_DEV", Times(3, "smmu"))),
         realm |-> If(\E c \in like : c.realm # Nobody, <<1, 1, 1, 2, 2, 2, 3, 4, 5>>),
         vmid |-> If(\E c \in like : c.vmid # Nobody,
                     IF name = "REALM_CREATE" THEN <<1, 2, 3, 4, 5>> ELSE <<HostVmid, 1, 2, 3>>),
         genuine |-> If(name = "REALM_CREATE", <<FALSE, FALSE, TRUE>>),
         op |-> If(name = "SUBMIT", <<"load", "store">>),
         agent |-> If(accesses, <<HostCore, 1, 1, 2, 2, 3, Smmu, OtherDevice>>),
         via |-> If(accesses, <<"ns", "secure", "protected", "protected", "unprotected">>)]

\* The requests that carry on with what is under way, which chance alone would seldom finish.
\* @type: $soc => Seq(Set($request));
Onward(m) ==
    LET realms == DOMAIN m.realms
        wanting == {r \in realms : m.realms[r].wants # ""}
        requests ==
            {OnDevice(name, Nobody, d) : name \in HandoverSteps \union {"DMA_ISSUE", "DMA_LAND"}, d \in Devices}
            \union {OnDevice("RSI_DEV_MNG_DONE", m.system, d) : d \in DOMAIN m.handovers}
            \union UNION {{OnDevice("RSI_DEV_MNG_DETACH", r, d) : d \in DevicesWanted(m, r)} : r \in realms}
            \union {ForVmid(name, v) : name \in {"SYSTEM_CHECK", "SYSTEM_MAP"}, v \in DOMAIN m.queues}
            \union {Of(name, r) : name \in {"REC_ENTER", "SECURE_RETURN"}, r \in realms \ wanting}
            \union {OnPage("RMI_ATTACH_DEV", r, m.realms[r].wants) : r \in wanting}
    IN  <<{c \in requests : Asked(m, c).next # m}>>

\* Every agent, in each way that it has of making an access.
\* @type: ($soc, Str, Set(Str)) => Set($request);
ByAll(m, name, pages) ==
    UNION {{Access(name, agent, via, page) : via \in ViasOf(m, agent), page \in pages} :
              agent \in DOMAIN m.realms \union {HostCore, Smmu, OtherDevice}}

\* Everyone reads what the request named, and each Realm that can, its device log.
\* @type: ($soc, $request, Bool, Int) => Seq(Set($request));
Probes(m, c, refused, theme) ==
    LET named == IF c.page # "" THEN c.page ELSE IF c.device # "" THEN c.device ELSE PageOf(theme)
        logs == c.name \in {"RSI_DEV_MNG_ATTACH", "RSI_DEV_MNG_DETACH", "RSI_DEV_MNG_DONE", "RMI_DETACH_DEV", "REC_ENTER"}
        readers == {r \in DOMAIN m.realms : logs /\ "protected" \in ViasOf(m, r)}
    IN  <<ByAll(m, "READ", When(c.name # "READ", named)),
          {Of(name, r) : name \in {"EXTEND_LOG", "READ_LOG"}, r \in readers}>>

\* @type: ($soc, Int) => Seq(Set($request));
Ending(m, theme) ==
    <<ByAll(m, "READ", Locations), {[c EXCEPT !.device = DeviceOf(theme)] : c \in ByAll(m, "DMA_READ", Pages)}>>

\* For exploring on from a log: its own requests, which are offered too.
\* @type: Set($request);
Logged == {}

OnwardNext ==
    \/ Next
    \/ \E c \in Logged \ (Calls \union Accesses \union AddedCalls(soc)) :
          Possible(soc, c) /\ UNCHANGED <<script, depth>> /\ Happens(c, Outcome(soc, c), FALSE)
=============================================================================
