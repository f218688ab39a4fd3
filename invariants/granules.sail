// What the granule protection check guarantees. The table's format is spelt out again here, in
// plain slices, so that a slip in the model's arithmetic cannot also be in the property.

function checks_on(query : GpcQuery) -> bool = query.gpccr[16 .. 16] == 0b1

function windows_on(hardware : Hardware, query : GpcQuery) -> bool = hardware.gpc3 & query.gpccr[29 .. 29] == 0b1

function is_protected(hardware : Hardware, query : GpcQuery) -> bool =
  fits(0x00 @ query.pa, protected_bits(Mk_Gpccr(implemented_gpccr(hardware, query.gpccr))))

// Whether the table has the last word: checks are on, and the address is protected and in no window.
function is_governed(hardware : Hardware, query : GpcQuery) -> bool =
    checks_on(query)
  & is_protected(hardware, query)
  & not(windows_on(hardware, query) & in_window(query.gpcbw, 0x00 @ query.pa))

function granule_of(query : GpcQuery) -> word =
  match query.gpccr[15 .. 14] {
    0b00 => sail_zero_extend(query.pa[55 .. 12], 64),
    0b10 => sail_zero_extend(query.pa[55 .. 14], 64),
    _ => sail_zero_extend(query.pa[55 .. 16], 64),
  }

$[fmt skip]
function marking(query : GpcQuery) -> gpi =
  if query.level0[3 .. 0] == 0b0001 then query.level0[7 .. 4]
  else if query.level1[3 .. 0] == 0b0001 then query.level1[7 .. 4]
  else nibble(query.level1, granule_of(query)[3 .. 0])

function passes(hardware : Hardware, query : GpcQuery, state : State, pas : Pas) -> bool =
  gpc(hardware, query, state, pas).fault == NoGpcFault

function every_nibble(gpi : gpi) -> word = {
  let four = gpi @ gpi @ gpi @ gpi;
  four @ four @ four @ four
}

/// With checks on, the Non-secure state never reaches a Realm or Root granule outside a window.
/// Twin: nor inside one.
function non_secure_stays_out(hardware : Hardware, translation : Stage1Query, query : GpcQuery, twin : bool) -> Claim =
  claim(
      not(translation.regime == El3)
    & (translation.scr[62 .. 62] @ translation.scr[0 .. 0] == 0b01)
    & (if twin then checks_on(query) & is_protected(hardware, query) else is_governed(hardware, query))
    & (marking(query) == 0b1011 | marking(query) == 0b1010),
    not(decide(hardware, translation, query).ending == Allowed),
  )

/// Only the Root state reaches a Root granule, and only Root and Realm a Realm granule.
/// Twin: only the Realm state reaches a Realm granule.
function worlds_stay_apart(hardware : Hardware, translation : Stage1Query, query : GpcQuery, twin : bool) -> Claim = {
  let is_root = translation.regime == El3;
  let is_realm = not(is_root) & translation.scr[62 .. 62] @ translation.scr[0 .. 0] == 0b11;
  claim(
    is_governed(hardware, query) & decide(hardware, translation, query).ending == Allowed,
    (marking(query) != 0b1010 | is_root) & (marking(query) != 0b1011 | is_realm | (is_root & not(twin))),
  )
}

/// An access passes only a GPI of its own address space, or "any".
/// Twin: "Non-secure only" is not such a GPI.
function gpi_names_the_space(hardware : Hardware, query : GpcQuery, state : State, pas : Pas, twin : bool) -> Claim = {
  let gpi = marking(query);
  let is_own : bool = match pas {
    PasSecure => gpi == 0b1000,
    PasNonSecure => gpi == 0b1001 | (gpi == 0b1101 & not(twin)),
    PasRoot => gpi == 0b1010,
    PasRealm => gpi == 0b1011,
  };
  claim(is_governed(hardware, query) & passes(hardware, query, state, pas), is_own | gpi == 0b1111)
}

/// A no-access granule refuses every state, Root included.
/// Twin: so does a Root granule.
function no_access_binds_root(hardware : Hardware, query : GpcQuery, state : State, pas : Pas, twin : bool) -> Claim =
  claim(
    is_governed(hardware, query) & marking(query) == (if twin then 0b1010 else 0b0000),
    not(passes(hardware, query, state, pas)),
  )

/// A "Non-secure only" granule refuses the Realm and Secure states.
/// Twin: it refuses Root too.
function non_secure_only(hardware : Hardware, query : GpcQuery, state : State, pas : Pas, twin : bool) -> Claim =
  claim(
      is_governed(hardware, query)
    & (marking(query) == 0b1101)
    & (state == Realm | state == Secure | (twin & state == Root)),
    not(passes(hardware, query, state, pas)),
  )

/// Over a no-access table, a window opens exactly its range and its stride's repeats.
/// Twin: it opens only its range.
function window_is_exact(hardware : Hardware, query : GpcQuery, state : State, pas : Pas, twin : bool) -> Claim = {
  let base = 0x00 @ query.gpcbw[25 .. 0] @ 0b00 @ 0x000_0000;
  let size = shl(0x0000_0000_4000_0000, 0b00000 @ query.gpcbw[39 .. 37]);
  let stride = shl(0x0000_0100_0000_0000, 0b000 @ query.gpcbw[36 .. 32]);
  let distance = (0x00 @ query.pa) - base;
  let offset = if twin then distance else distance & (stride - 0x0000_0000_0000_0001);
  let without_window = gpc(hardware, { query with gpccr = query.gpccr & 0xffff_ffff_dfff_ffff }, state, pas);
  claim(
      windows_on(hardware, query)
    & window_is_valid(query.gpcbw)
    & (without_window.rule == ByGpi)
    & (marking(query) == 0b0000),
    passes(hardware, query, state, pas) == is_zero(offset & not_vec(size - 0x0000_0000_0000_0001)),
  )
}

/// Turning a valid window on refuses nothing that passed.
/// Twin: nor does an invalid one.
function window_only_opens(hardware : Hardware, query : GpcQuery, state : State, pas : Pas, twin : bool) -> Claim =
  claim(
    not(windows_on(hardware, query)) & passes(hardware, query, state, pas) & (twin | window_is_valid(query.gpcbw)),
    passes(hardware, { query with gpccr = query.gpccr | 0x0000_0000_2000_0000 }, state, pas),
  )

/// A disabled address space is refused everywhere, also in a window and above the protected size.
/// Twin: also where GPC2 is not implemented.
function disabled_space_is_shut(hardware : Hardware, query : GpcQuery, state : State, pas : Pas, twin : bool) -> Claim = {
  let disabled =   (pas == PasRealm & query.gpccr[5 .. 5] == 0b1)
                 | (pas == PasNonSecure & query.gpccr[6 .. 6] == 0b1)
                 | (pas == PasSecure & query.gpccr[7 .. 7] == 0b1);
  claim(checks_on(query) & disabled & (twin | hardware.gpc2), not(passes(hardware, query, state, pas)))
}

/// Above the protected size only the Non-secure address space passes, unless APPSAA is set.
/// Twin: whatever APPSAA is.
function above_is_non_secure(hardware : Hardware, query : GpcQuery, state : State, pas : Pas, twin : bool) -> Claim =
  claim(
      checks_on(query)
    & not(is_protected(hardware, query))
    & (twin | query.gpccr[24 .. 24] == 0b0)
    & passes(hardware, query, state, pas),
    pas == PasNonSecure,
  )

/// With checks on, a reserved granule size or shareability refuses everything.
/// Twin: with checks off too.
function bad_setup_fails_shut(hardware : Hardware, query : GpcQuery, state : State, pas : Pas, twin : bool) -> Claim =
  claim(
    (twin | checks_on(query)) & (query.gpccr[15 .. 14] == 0b11 | query.gpccr[13 .. 12] == 0b01),
    gpc(hardware, query, state, pas).fault == WalkFault,
  )

/// Changing one valid GPI of a Granules descriptor changes that granule, and no other.
/// Twin: the new GPI may be reserved.
function one_gpi_one_granule(
  hardware : Hardware,
  query : GpcQuery,
  state : State,
  pas : Pas,
  index : bits(4),
  gpi : gpi,
  twin : bool,
) -> (
  Claim
) = {
  let gpccr = Mk_Gpccr(implemented_gpccr(hardware, query.gpccr));
  let place = 0b00 @ index @ 0b00;
  let changed = (query.level1 & not_vec(shl(0x0000_0000_0000_000f, place))) | shl(sail_zero_extend(gpi, 64), place);
  let before = gpc(hardware, query, state, pas);
  let after = gpc(hardware, { query with level1 = changed }, state, pas);
  claim(
    before.rule == ByGpi & before.descriptor == Granules & (twin | gpi_is_valid(hardware, gpccr, gpi)),
    (after.rule == ByGpi) &
      (if granule_of(query)[3 .. 0] == index
      then after.gpi == gpi
      else after.gpi == before.gpi & after.fault == before.fault),
  )
}

/// Two addresses under one level-1 table share a GPI's place exactly if they share a granule.
/// Twin: exactly if they share 4 KB.
function granules_have_own_places(hardware : Hardware, query : GpcQuery, offset : bits(40), twin : bool) -> Claim = {
  let other = { query with pa = xor_vec(query.pa, 0x0000 @ offset) };
  let first = gpc(hardware, query, Root, PasRoot);
  let second = gpc(hardware, other, Root, PasRoot);
  let same_word = first.level1_address == second.level1_address;
  let same_place = same_word & granule_of(query)[3 .. 0] == granule_of(other)[3 .. 0];
  claim(
    first.reads == 0b10 & second.reads == 0b10 & first.level0_address == second.level0_address,
    same_place == (if twin then query.pa[55 .. 12] == other.pa[55 .. 12] else granule_of(query) == granule_of(other)),
  )
}

/// A walk reads only aligned descriptors within the protected size.
/// Twin: a level-0 descriptor can point nowhere else.
function walk_stays_inside(hardware : Hardware, query : GpcQuery, state : State, pas : Pas, twin : bool) -> Claim = {
  let size = protected_bits(Mk_Gpccr(implemented_gpccr(hardware, query.gpccr)));
  let walk = gpc(hardware, query, state, pas);
  let either = walk.level0_address | (if twin then table_address(query.level0) else walk.level1_address);
  claim(walk.reads != 0b00, fits(either, size) & either[2 .. 0] == 0b000)
}

/// Splitting a Contiguous descriptor into 16 copies of its GPI changes no decision.
/// Twin: even if its size is reserved.
function splitting_changes_nothing(
  hardware : Hardware,
  query : GpcQuery,
  state : State,
  pas : Pas,
  size : bits(2),
  gpi : gpi,
  twin : bool,
) -> (
  Claim
) = {
  let joined = gpc(hardware, { query with level1 = sail_zero_extend(size @ gpi @ 0x1, 64) }, state, pas);
  let split = gpc(hardware, { query with level1 = every_nibble(gpi) }, state, pas);
  claim(joined.reads == 0b10 & (twin | size != 0b00), joined.fault == split.fault & joined.level == split.level)
}

/// A Block gives the same kind of fault as a table that is full of its GPI.
/// Twin: and at the same level.
function block_is_a_full_table(
  hardware : Hardware,
  query : GpcQuery,
  state : State,
  pas : Pas,
  gpi : gpi,
  twin : bool,
) -> (
  Claim
) = {
  let table = gpc(hardware, { query with level1 = every_nibble(gpi),  level1_aborts = false }, state, pas);
  let block = gpc(hardware, { query with level0 = sail_zero_extend(gpi @ 0x1, 64) }, state, pas);
  claim(table.reads == 0b10, block.fault == table.fault & (not(twin) | block.level == table.level))
}
