// What stage-1 permissions guarantee.

function permits(hardware : Hardware, query : Stage1Query, access : Access) -> bool =
  stage1(hardware, { query with access = access }).verdict == Permitted

// The PIR or PIRE0 value that applies to the access, for a 64-bit descriptor.
function own_encoding(query : Stage1Query) -> bits(4) = {
  let index = query.descriptor[54 .. 53] @ query.descriptor[51 .. 51] @ query.descriptor[6 .. 6];
  nibble(if controls_of(query).at_el0 then query.pire0 else query.pir, index)
}

function uses_pie(query : Stage1Query) -> bool = controls_of(query).indirect & not(controls_of(query).wide)

function without_overlays(query : Stage1Query) -> Stage1Query =
  {
    query with
    tcr2 = query.tcr2 & 0xffff_ffff_ffff_fff3,
    tcr = query.tcr & 0xffff_ffef_ffff_ffff,
  }

/// An overlay never gives more than the decoded base permission.
/// Twin: nor more than the page has without overlays. Under WXN it does: it can allow a fetch.
function overlay_only_restricts(hardware : Hardware, query : Stage1Query, twin : bool) -> Claim = {
  let result = stage1(hardware, query);
  let decoded = if uses_pie(query) then base_rights(own_encoding(query)) else result.decoded;
  claim(
    result.overlay_is_live & result.verdict == Permitted & (not(twin) | uses_pie(query)),
    if twin then permits(hardware, without_overlays(query), query.access) else has(decoded, right_needed(query.access)),
  )
}

/// Where POE is on and the base permission takes an overlay, an empty one refuses everything.
/// Twin: whatever the base permission.
function empty_overlay_shuts(hardware : Hardware, query : Stage1Query, twin : bool) -> Claim = {
  let controls = controls_of(query);
  let overlay = nibble(if controls.at_el0 then query.por_el0 else query.por, 0b0 @ query.descriptor[62 .. 60]);
  claim(
      uses_pie(query)
    & (if controls.at_el0 then controls.el0_overlays else controls.overlays)
    & (overlay == 0b0000)
    & (twin | own_encoding(query)[3 .. 3] == 0b0),
    not(permits(hardware, query, query.access)),
  )
}

/// An ordinary store never writes a page that is a GCS page at the same exception level.
/// Twin: nor does an ordinary load read it.
function stores_spare_gcs(hardware : Hardware, query : Stage1Query, twin : bool) -> Claim =
  claim(
    permits(hardware, query, GcsLoad) | (uses_pie(query) & own_encoding(query) == 0b1001),
    not(permits(hardware, query, if twin then Load else Store)),
  )

/// A GCS access reaches only a GCS page.
/// Twin: only a page that ordinary stores can write.
function gcs_needs_its_page(hardware : Hardware, query : Stage1Query, twin : bool) -> Claim =
  claim(
    not(controls_of(query).wide) & (permits(hardware, query, GcsLoad) | permits(hardware, query, GcsStore)),
    if twin then permits(hardware, query, Store) else uses_pie(query) & own_encoding(query) == 0b1001,
  )

/// No overlay bears on a GCS access.
/// Twin: nor on a load.
function gcs_ignores_overlays(hardware : Hardware, query : Stage1Query, por : word, twin : bool) -> Claim = {
  let access = if twin then Load else GcsStore;
  claim(permits(hardware, query, access), permits(hardware, { query with por = por,  por_el0 = por }, access))
}

/// A page under WXN is never both writable and executable, whatever the overlay.
/// Twin: nor is one with plain RWX.
function wxn_excludes(hardware : Hardware, query : Stage1Query, twin : bool) -> Claim = {
  let under_wxn = if controls_of(query).indirect
                  then uses_pie(query) & own_encoding(query) == (if twin then 0b0111 else 0b0110)
                  else query.sctlr[19 .. 19] == 0b1;
  claim(under_wxn, not(permits(hardware, query, Store) & permits(hardware, query, Fetch)))
}

/// Under PAN, privileged loads and stores miss every page that EL0 can load from or store to.
/// Twin: so do privileged fetches.
function pan_hides_el0_pages(hardware : Hardware, query : Stage1Query, twin : bool) -> Claim = {
  let user = { query with el0 = true };
  let kernel = { query with el0 = false,  pan = true };
  claim(
    has_el0(query.regime) & (permits(hardware, user, Load) | permits(hardware, user, Store)),
    not(permits(hardware, kernel, Load) | permits(hardware, kernel, Store) | (twin & permits(hardware, kernel, Fetch))),
  )
}

/// What EL0 can write is never privileged code, nor a privileged GCS.
/// Twin: nor is what EL0 can read.
function el0_writes_no_kernel_code(hardware : Hardware, query : Stage1Query, twin : bool) -> Claim = {
  let user = { query with el0 = true };
  let kernel = { query with el0 = false };
  claim(
    has_el0(query.regime) & (permits(hardware, user, if twin then Load else Store) | permits(hardware, user, GcsStore)),
    not(permits(hardware, kernel, Fetch) | permits(hardware, kernel, GcsLoad)),
  )
}

/// A descriptor leads only to an address space that the state can issue.
/// Twin: only to the state's own.
function states_keep_to_their_spaces(hardware : Hardware, query : Stage1Query, twin : bool) -> Claim = {
  let result = stage1(hardware, query);
  claim(true, if twin then result.pas == own_space(result.state) else can_issue(result.state, result.pas))
}

/// Root, and a Realm's EL2, run code from their own address space alone.
/// Twin: so does the Secure state.
function trusted_code_is_native(hardware : Hardware, query : Stage1Query, twin : bool) -> Claim = {
  let result = stage1(hardware, query);
  let is_trusted = result.state == Root | (result.state == Realm & not(query.regime == El10));
  claim(
    (is_trusted | (twin & result.state == Secure)) & permits(hardware, query, Fetch),
    result.pas == own_space(result.state),
  )
}

// NanoZone's domains: the four PIE indexes that Linux leaves free, by overlay indexes 1 to 7.
function is_domain(pi : bits(4), po : bits(3)) -> bool = (pi == 0x1 | pi == 0x2 | pi == 0x3 | pi == 0x6) & po != 0b000

/// Inside one of NanoZone's 28 domains, EL0 has all of that domain and nothing of the other 27.
/// Twin: the same with RWX encoded as 1110, which takes no overlay.
function nanozone_domains_are_disjoint(
  hardware : Hardware,
  page : Stage1Query,
  pi : bits(4),
  po : bits(3),
  twin : bool,
) -> (
  Claim
) = {
  let full : word = if twin then 0x0000_0000_0000_000e else 0x0000_0000_0000_0007;

  // The other indexes are the kernel's to choose, and so is overlay 0.
  let inside = {
    page with
    regime = El10,
    el0 = true,
    pir = page.pir & 0xffff_ffff_f0ff_000f,
    pire0 = (page.pire0 & 0xffff_ffff_f0ff_000f) | shl(full, 0b00 @ pi @ 0b00),
    por_el0 = (page.por_el0 & 0xffff_ffff_0000_000f) | shl(0x0000_0000_0000_0007, 0b000 @ po @ 0b00),
    tcr2 = (page.tcr2 & 0xffff_ffff_ffff_ffdf) | 0x0000_0000_0000_0006,
  };
  let controls = controls_of(inside);
  let descriptor = page.descriptor;
  let page_pi = descriptor[54 .. 53] @ descriptor[51 .. 51] @ descriptor[6 .. 6];
  let page_po = descriptor[62 .. 60];
  let is_ready = descriptor[10 .. 10] @ descriptor[7 .. 7] @ descriptor[0 .. 0] == 0b101;
  claim(
    is_domain(pi, po) & is_domain(page_pi, page_po) & is_ready & controls.state == NonSecure & controls.el0_overlays,
    if page_pi == pi & page_po == po
    then permits(hardware, inside, Load) & permits(hardware, inside, Store) & permits(hardware, inside, Fetch)
    else not(permits(hardware, inside, page.access)),
  )
}

/// An access is allowed exactly if both stage 1 and the granule protection check allow it.
/// Twin: exactly if stage 1 does.
function access_needs_both(hardware : Hardware, translation : Stage1Query, query : GpcQuery, twin : bool) -> Claim = {
  let page = stage1(hardware, translation);
  let by_both = page.verdict == Permitted & (twin | passes(hardware, query, page.state, page.pas));
  claim(true, (decide(hardware, translation, query).ending == Allowed) == by_both)
}
