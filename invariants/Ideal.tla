--------------------------------- MODULE Ideal ---------------------------------
(* The machine in which a Realm's memory and registers are private by           *)
(* construction. It is the definition of security: the RMM is secure if all     *)
(* that anybody can read in it is what they would read here.                    *)
(*                                                                              *)
(* There are no tables, TLBs or GPT, and no Realm's word is ever in a granule.  *)
(* The machine is told each call and whether it went through, which is public.  *)
(* A call or an access may always fail: availability is not promised.           *)
EXTENDS Calls

(* A page is "ram", "empty", or "lost" to the Host. Only "ram" can be read.     *)
\* @typeAlias: page = { status: Str, word: $word };
\* @typeAlias: idealRealm = { active: Bool, pages: $ipa -> $page, shared: $ipa -> Int };
(* `awaits` is "", or what the REC has asked of the Host: a "load" from `ipa`,  *)
(* a "reply" there, "RAM" or "EMPTY" from there up to `top`, or to "start" the  *)
(* REC whose index is `target`. Only a REC that is `on` may run.                *)
(* @typeAlias: idealRec = { rd: Int, index: Int, on: Bool, register: $word, run: Int, awaits: Str,
                            ipa: $ipa, top: $ipa, consent: Bool, target: Int };
*)
\* `outside` is all the memory that the Host, the Secure world and devices have.
\* @typeAlias: ideal = { outside: Int -> $word, realms: Int -> $idealRealm, recs: Int -> $idealRec };
\* @type: $ideal;
IdealReset == [outside |-> Empty, realms |-> Empty, recs |-> Empty]

\* @type: $ipa => Bool;
IsPrivate(ipa) == IsProtected([ipaBits |-> Platform.maxIpaBits], ipa)

\* @type: ($ipa, $ipa, $ipa) => Bool;
Within(ipa, base, top) == ~Before(ipa, base) /\ Before(ipa, top)

\* @type: ($ideal, Int) => $word;
Outside(s, granule) == Get(s.outside, granule, Zero)

\* What a Realm's load gives, if it succeeds.
\* @type: ($ideal, Int, $ipa) => Set($word);
Loadable(s, rd, ipa) ==
    LET realm == s.realms[rd] IN
    IF rd \notin DOMAIN s.realms THEN {}
    ELSE IF IsPrivate(ipa) THEN When(realm.pages[ipa].status = "ram", realm.pages[ipa].word)
    ELSE When(ipa \in DOMAIN realm.shared, Outside(s, realm.shared[ipa]))

-------------------------------------------------------------------------------
(* Declassification. The Host learns which call or abort ended an entry, with    *)
(* its address, range or target. Of a Realm's words, only these ever leave it:   *)
(*   D1  a store to the unprotected half, to the Host's page or its emulation;   *)
(*   D2  the block of a host call.                                               *)

\* An access to the unprotected half that the Host could emulate.
\* @type: ($call, Str) => Bool;
IsShared(call, access) ==
    /\ \/ call.name = IF access = "load" THEN "REALM_READ" ELSE "REALM_WRITE"
       \/ call.name = "REALM_ABORT" /\ call.access = access /\ call.flags = 1
    /\ ~IsPrivate(call.ipa)

\* @type: ($ideal, $call) => Set($word);
Declassified(s, call) ==
    LET words == CASE IsShared(call, "store") -> {call.word}
                   [] call.name = "HOST_CALL" /\ IsPrivate(call.ipa) ->
                         Loadable(s, s.recs[call.rec.granule].rd, call.ipa)
                   [] OTHER -> {}
    IN  {Public(word.value) : word \in words}

-------------------------------------------------------------------------------

\* @type: ($ideal, Int, $word) => $ideal;
WithOutside(s, granule, word) == [s EXCEPT !.outside = PutUnless(@, granule, word, Zero)]

\* @type: ($ideal, Int, $idealRec) => $ideal;
WithIdealRec(s, granule, rec) == [s EXCEPT !.recs = Put(@, granule, rec)]

\* @type: $idealRec => $idealRec;
Served(rec) == [rec EXCEPT !.awaits = "", !.ipa = NoIpa, !.top = NoIpa, !.consent = FALSE, !.target = Blank]

\* @type: ($ideal, Int, ($ipa, $page) => $page) => $ideal;
WithPages(s, rd, Change(_, _)) ==
    LET realm == s.realms[rd]
        pages == TLCEval([ipa \in DOMAIN realm.pages |-> Change(ipa, realm.pages[ipa])])
    IN  [s EXCEPT !.realms = Put(@, rd, [realm EXCEPT !.pages = pages])]

\* @type: ($ideal, Int, $ipa, $word) => $ideal;
WithWord(s, rd, at, word) ==
    LET \* @type: ($ipa, $page) => $page;
        Change(ipa, page) == IF ipa = at /\ page.status = "ram" THEN [page EXCEPT !.word = word] ELSE page
    IN  WithPages(s, rd, Change)

\* A step of a running REC.
\* @type: ($ideal, $call, $results) => $ideal;
RealmStep(s, call, results) ==
    LET rec == s.recs[call.rec.granule]
        own == [call.word EXCEPT !.owner = rec.rd]
        released == Declassified(s, call)
        shown == IF released = {} THEN Foreign ELSE CHOOSE word \in released : TRUE
        awaits == CASE IsShared(call, "load") -> "load"
                    [] results.exit = "HOST_CALL" -> "reply"
                    [] call.name = "IPA_STATE_SET" -> call.ripas
                    [] call.name = "CPU_ON" -> "start"
                    [] OTHER -> ""
        idle == [rec EXCEPT !.register = own, !.run = NoGranule, !.on = call.name # "CPU_OFF"]
        saved == IF awaits = "" THEN idle
                 ELSE [idle EXCEPT !.awaits = awaits, !.ipa = call.ipa, !.top = call.top,
                                   !.consent = awaits \in {"RAM", "EMPTY"} /\ call.flags = 1, !.target = call.number]
        stopped == WithIdealRec(s, call.rec.granule, saved)
    IN
    CASE results.exitLost -> stopped
      [] ~results.exitLost /\ results.exit # "" ->
            WithOutside(stopped, rec.run, IF call.name = "HOST_CALL" /\ awaits = "" THEN Foreign ELSE shown)
      [] results.exit = "" /\ results.fault -> s
      [] OTHER ->
            CASE call.name = "REALM_WRITE" ->
                    IF IsPrivate(call.ipa) THEN WithWord(s, rec.rd, call.ipa, own)
                    ELSE WithOutside(s, Get(s.realms[rec.rd].shared, call.ipa, NoGranule), shown)
              [] call.name = "REALM_CONFIG" -> WithWord(s, rec.rd, call.ipa, Foreign)
              [] call.name = "ATTESTATION_TOKEN_CONTINUE" -> WithWord(s, rec.rd, call.ipa, Unspecified)
              [] OTHER -> s

(* The Host's words reach an active Realm only where it has asked for them:      *)
(*   E1  the value of a load from the unprotected half;                          *)
(*   E2  the reply to a host call, in its block.                                 *)
\* @type: ($ideal, $call, $results) => $ideal;
Entry(s, call, results) ==
    LET rec == s.recs[call.rec.granule]
        given == Get(call.words, 0, Zero)
        loads == rec.awaits = "load" /\ call.entry.emulated /\ ~call.entry.inject
        running == WithIdealRec(s, call.rec.granule,
                                [Served(rec) EXCEPT !.run = call.buffer.granule,
                                                    !.register = IF loads THEN given ELSE @])
    IN  IF ~results.runs THEN WithOutside(s, call.buffer.granule, Foreign)
        ELSE IF rec.awaits = "reply" THEN WithWord(running, rec.rd, rec.ipa, given) ELSE running

\* A Realm is told how far its RIPAS request really got.
\* @type: ($ideal, $call, $results) => Bool;
IsTruthful(s, call, results) ==
    LET rec == s.recs[call.rec.granule]
    IN  call.name = "REC_ENTER" /\ rec.awaits \in {"RAM", "EMPTY"} => results.base = rec.ipa

(* The Host furnishes a new Realm as it likes. It may take pages from an active  *)
(* one, but they come back only by that Realm's wish, and then as zeros.         *)
\* @type: ($ideal, $call, $results) => $ideal;
MemoryCommand(s, call, results) ==
    LET rd == call.rd.granule
        new == ~s.realms[rd].active
        rec == s.recs[call.rec.granule]
        \* @type: ($ipa, $page) => $page;
        Change(ipa, page) ==
            CASE call.name = "DATA_CREATE" /\ new /\ ipa = call.ipa ->
                    [status |-> "ram", word |-> Outside(s, call.buffer.granule)]
              [] call.name = "RTT_INIT_RIPAS" /\ new /\ Within(ipa, call.ipa, results.top) ->
                    [page EXCEPT !.status = "ram"]
              [] call.name = "DATA_DESTROY" /\ ipa = call.ipa ->
                    [status |-> IF page.status = "empty" THEN "empty" ELSE "lost", word |-> Zero]
              [] call.name = "RTT_DESTROY" /\ Floor(ipa, call.level - 1) = call.ipa ->
                    [status |-> "lost", word |-> Zero]
              [] call.name = "RTT_SET_RIPAS" /\ Within(ipa, call.ipa, results.top) ->
                    IF /\ rec.rd = rd /\ rec.awaits \in {"RAM", "EMPTY"} /\ Within(ipa, rec.ipa, rec.top)
                       /\ page.status = "lost" => rec.consent
                    THEN [page EXCEPT !.status = IF rec.awaits = "RAM" THEN "ram" ELSE "empty"] ELSE page
              [] OTHER -> page
    IN  WithPages(s, rd, Change)

\* @type: ($ideal, $call, Set($ipa)) => $ideal;
SharingCommand(s, call, ipas) ==
    LET realm == s.realms[call.rd.granule]
        level == IF call.name = "RTT_DESTROY" THEN call.level - 1 ELSE call.level
        covered == {ipa \in ipas : ~IsPrivate(ipa) /\ Floor(ipa, level) = call.ipa}
        mapped == IF call.name # "RTT_MAP_UNPROTECTED" THEN Empty
                  ELSE TLCEval([ipa \in covered |-> Following(call.descriptor.granule, ipa.page - call.ipa.page)])
    IN  [s EXCEPT !.realms = Put(@, call.rd.granule, [realm EXCEPT !.shared = mapped @@ DropAll(@, covered)])]

\* @type: ($ideal, $call, $results, Set($ipa)) => $ideal;
HostStep(s, call, results, ipas) ==
    LET name == call.name
        rd == call.rd.granule
        rec == s.recs[call.rec.granule]
        target == s.recs[call.target.granule]
        pages == PutAll(Empty, {ipa \in ipas : IsPrivate(ipa)}, [status |-> "empty", word |-> Zero])
    IN
    CASE name = "HOST_WRITE" -> IF results.fault THEN s ELSE WithOutside(s, call.granule.granule, call.word)
      [] name = "GRANULE_DELEGATE" -> WithOutside(s, call.granule.granule, Zero)
      [] name = "REALM_CREATE" ->
            [s EXCEPT !.realms = Put(@, rd, [active |-> FALSE, pages |-> pages, shared |-> Empty])]
      [] name = "REALM_ACTIVATE" -> [s EXCEPT !.realms = Put(@, rd, [@[rd] EXCEPT !.active = TRUE])]
      [] name = "REALM_DESTROY" -> [s EXCEPT !.realms = Drop(@, rd)]
      [] name = "REC_CREATE" ->
            WithIdealRec(s, call.rec.granule,
                         [rd |-> rd, index |-> call.recParams.index, on |-> call.recParams.runnable,
                          register |-> Zero, run |-> NoGranule, awaits |-> "", ipa |-> NoIpa, top |-> NoIpa,
                          consent |-> FALSE, target |-> Blank])
      [] name = "REC_DESTROY" -> [s EXCEPT !.recs = Drop(@, call.rec.granule)]
      [] name = "REC_ENTER" -> Entry(s, call, results)
      \* A word passes between two RECs only within one Realm, and at its wish.
      [] name = "PSCI_COMPLETE" ->
            LET served == WithIdealRec(s, call.rec.granule, Served(rec)) IN
            IF rec.awaits = "start" /\ call.number = 0 /\ target.rd = rec.rd /\ target.index = rec.target /\ ~target.on
            THEN WithIdealRec(served, call.target.granule, [target EXCEPT !.on = TRUE, !.register = rec.register])
            ELSE served
      [] name \in {"DATA_CREATE", "DATA_DESTROY", "RTT_INIT_RIPAS"} -> MemoryCommand(s, call, results)
      [] name = "RTT_SET_RIPAS" ->
            WithIdealRec(MemoryCommand(s, call, results), call.rec.granule,
                         [rec EXCEPT !.ipa = IF rec.rd = rd /\ @ = call.ipa THEN results.top ELSE @])
      [] name = "RTT_DESTROY" -> SharingCommand(MemoryCommand(s, call, results), call, ipas)
      [] name \in {"RTT_MAP_UNPROTECTED", "RTT_UNMAP_UNPROTECTED"} -> SharingCommand(s, call, ipas)
      [] OTHER -> s
=============================================================================
