------------------------------- MODULE NanoSwitch -------------------------------
(* Switches between domains (4.1), and between the process and the kernel (4.3).  *)
EXTENDS NanoAccess

\* @type: ($nano, Int) => { zone: Int, pie: Int };
TiersOf(m, domain) == [zone |-> m.domains[domain].zone, pie |-> ZonePages[m.domains[domain].page].pie]

\* @type: ($nano, Int, Set(Int)) => $nano;
WithStaleBases(m, core, indexes) ==
    [m EXCEPT !.staleBases = Outdate(@, [unit : {core}, pie : indexes], OpenBase)]

\* @type: ($nano, Int, Int) => $nano;
WindowMoved(m, core, domain) ==
    LET moved == WithCore(m, core, [CoreOf(m, core) EXCEPT !.window = m.zones[m.domains[domain].zone].gigabyte])
    IN  IF On("invalidate_on_l3_switch") THEN moved ELSE Uninvalidated(m, moved, {core})

\* The Monitor serves a read of RNDR: an L2 switch, an L3 switch, or both.
\* @type: ($nano, Int, Int) => $nano;
Trapped(m, core, domain) ==
    LET thread == ThreadOn(m, core)
        moved == WindowMoved(m, core, domain)
        bases == {TiersOf(m, domain).pie} \union IF On("close_old_base") THEN {} ELSE thread.bases
        switched == WithThread(moved, core, [thread EXCEPT !.bases = bases, !.window = CoreOf(moved, core).window])
    IN  IF On("invalidate_on_l2_switch") THEN switched ELSE WithStaleBases(switched, core, thread.bases \ bases)

\* The trampoline. It traps only if it takes the switch for more than one of L1.
\* @type: ($nano, Int, Int) => $nano;
Switched(m, core, domain) ==
    LET trapped == IF ThreadOn(m, core).believed = TiersOf(m, domain) THEN m ELSE Trapped(m, core, domain)
        thread == ThreadOn(trapped, core)
    IN  WithThread(trapped, core,
                   [thread EXCEPT !.believed = TiersOf(m, domain),
                                  !.overlays = {ZonePages[m.domains[domain].page].poe}
                                               \union IF On("close_other_overlays") THEN {} ELSE @])

\* Through a call gate, which goes on into the domain's own code.
\* @type: ($nano, Int, Int) => $nano;
Entered(m, core, domain) ==
    LET switched == Switched(m, core, domain) IN
    WithThread(switched, core, [ThreadOn(switched, core) EXCEPT !.inside = domain])

\* The base permission and the window stay open.
\* @type: ($nano, Int) => $nano;
Left(m, core) ==
    WithThread(m, core, [ThreadOn(m, core) EXCEPT !.inside = Nobody,
                                                  !.overlays = IF On("clear_overlay_on_leave") THEN {} ELSE @])

\* An ordinary store to the trampoline's record.
\* @type: ($nano, $move) => $reply;
ForgeRecord(m, c) ==
    Unless(m, When(Repair("protect_current_zone"), "permission"),
           WithThread(m, c.core, [ThreadOn(m, c.core) EXCEPT !.believed = TiersOf(m, c.domain)]))

\* The kernel reads RNDR, which traps for it too.
\* @type: ($nano, $move) => $reply;
KernelTrap(m, c) ==
    Unless(m, When(On("check_gpt_base_on_trap") /\ CoreOf(m, c.core).table = "os", "os_gpt"),
           WindowMoved(m, c.core, c.domain))

-------------------------------------------------------------------------------

\* An interrupt or a system call. A domain has its secret in a register.
\* @type: ($nano, Int) => $nano;
Interrupted(m, core) ==
    LET was == CoreOf(m, core)
        thread == ThreadOn(m, core)
        register == IF thread.inside = Nobody THEN Zero ELSE SecretOf(thread.inside)
        intercepted == ~Forged(m, "vectors") /\ was.tampered \intersect {"vbar", "el2"} = {}
        sanitised == WithCore(m, core, [was EXCEPT
            !.thread = None,
            !.table = IF On("swap_gpt_on_interrupt") THEN "os" ELSE @,
            !.window = IF Repair("close_window_on_interrupt") THEN None ELSE @,
            !.register = IF On("hide_registers") THEN Zero ELSE register])
        flushed == IF On("invalidate_on_interrupt") THEN sanitised ELSE Uninvalidated(m, sanitised, {core})
    IN  IF ~intercepted THEN WithCore(m, core, [was EXCEPT !.thread = None, !.register = register])
        ELSE IF Repair("invalidate_stage1_on_resume") THEN flushed ELSE WithStaleBases(flushed, core, thread.bases)

(* What the kernel can leave changed on a core, and whether the Monitor puts it back.         *)
(*   permissions   POR_EL0 and PIRE0_EL1 open every index                                     *)
(*   translation   TTBR1, TCR or SCTLR give EL0 every page; `tlb` plants entries that do so   *)
(*   el2           HCRX_EL2 turns off PIE and POE; HCR_EL2 takes exceptions past the vectors  *)
Restored ==
       "permissions" :> On("restore_permission_registers")
    @@ "shadow_pointers" :> On("restore_shadow_pointers")
    @@ "return_address" :> On("restore_return_address")
    @@ "pie_enable" :> On("reenable_features") @@ "poe_enable" :> On("reenable_features")
    @@ "gcs_enable" :> On("reenable_features")
    @@ "vbar" :> On("pin_vectors")
    @@ "translation" :> Repair("pin_translation_registers")
    @@ "tlb" :> Repair("invalidate_stage1_on_resume")
    @@ "el2" :> Repair("pin_el2")
    @@ "pir" :> Repair("pin_privileged_bases")

\* @type: ($nano, $move) => $nano;
Tamper(m, c) == WithCore(m, c.core, [CoreOf(m, c.core) EXCEPT !.tampered = @ \union {c.what}])

\* The kernel chooses the thread and the core. A forged return address leads to untrusted code.
\* @type: ($nano, $move) => $nano;
Resumed(m, c) ==
    LET was == CoreOf(m, c.core)
        thread == Get(m.threads, c.thread, NewThread)
        kept == {register \in was.tampered : ~Restored[register]}
        resumed == WithCore(m, c.core,
            [thread |-> c.thread, table |-> "proc", register |-> Zero, tampered |-> kept \ {"return_address"},
             window |-> IF Repair("close_window_on_interrupt") THEN thread.window ELSE was.window])
    IN  IF "return_address" \in kept THEN WithThread(resumed, c.core, [thread EXCEPT !.inside = Nobody]) ELSE resumed
=============================================================================
