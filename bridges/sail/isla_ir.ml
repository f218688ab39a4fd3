(* A Sail plugin that prints a model in the IR that isla-lib 0.2 parses: `sail --isla-ir -o FILE`.
   It covers what models/sail uses, and stops at anything else. *)

open Libsail
open Ast
open Ast_util
open Jib

let unsupported what = failwith ("the isla plugin cannot print " ^ what)
let sprintf = Printf.sprintf
let commas show items = String.concat ", " (List.map show items)

module Config : Jib_compile.CONFIG = struct
  (* isla has 128-bit integers throughout, so none is narrowed. *)
  let rec convert_typ (ctx : Jib_compile.ctx) typ =
    let (Typ_aux (shape, _) as typ) = Type_check.Env.expand_synonyms ctx.local_env typ in
    match shape with
    | Typ_id id when Ast_compare.Bindings.mem id ctx.records -> CT_struct (id, [])
    | Typ_id id when Ast_compare.Bindings.mem id ctx.enums -> CT_enum id
    | Typ_id id | Typ_app (id, _) -> (
        match (string_of_id id, shape) with
        | ("bool" | "atom_bool"), _ -> CT_bool
        | "unit", _ -> CT_unit
        | "string", _ -> CT_string
        | ("int" | "nat" | "atom" | "range" | "implicit"), _ -> CT_lint
        | "bitvector", Typ_app (_, [ A_aux (A_nexp length, _) ]) -> (
            match nexp_simp length with
            | Nexp_aux (Nexp_constant n, _) -> CT_fbits (Nat_big_num.to_int n)
            | _ -> CT_lbits)
        | "vector", Typ_app (_, [ _; A_aux (A_typ element, _) ]) -> CT_vector (convert_typ ctx element)
        | _ -> unsupported (string_of_typ typ))
    | Typ_exist (_, _, inner) -> convert_typ ctx inner
    | Typ_tuple parts -> CT_tup (List.map (convert_typ ctx) parts)
    | Typ_var name -> CT_poly name
    | _ -> unsupported (string_of_typ typ)

  let optimize_anf _ expression = expression
  let unroll_loops = None
  let make_call_precise _ _ _ _ = false
  let ignore_64 = true
  let struct_value = false
  let tuple_value = false
  let use_real = false
  let branch_coverage = None
  let track_throw = false
  let assert_to_exception = false
  let use_void = false
  let eager_control_flow = false
  let preserve_types = Ast_compare.IdSet.empty
  let fun_to_wires = Ast_compare.Bindings.empty
end

let id name = Util.zencode_string (string_of_id name)

let name = function Return _ -> "return" | other -> Jib_util.string_of_name ~zencode:true other

let rec typ = function
  | CT_lint | CT_fint _ | CT_constant _ -> "%i"
  | CT_fbits width -> sprintf "%%bv%d" width
  (* isla reads a declared type only to invent a value for what was never assigned. *)
  | CT_lbits | CT_sbits _ | CT_poly _ -> "%bv"
  | CT_unit -> "%unit"
  | CT_bool -> "%bool"
  | CT_string -> "%string"
  | CT_enum enum -> "%enum " ^ id enum
  | CT_struct (record, _) -> "%struct " ^ id record
  | CT_vector element -> sprintf "%%vec(%s)" (typ element)
  | other -> unsupported (Jib_util.string_of_ctyp other)

let operator = function
  | Bnot -> "@not"
  | Bor -> "@or"
  | Band -> "@and"
  | Eq -> "@eq"
  | Neq -> "@neq"
  | other -> unsupported (Jib_util.string_of_op other)

let rec value = function
  | V_id (variable, _) -> name variable
  | V_member (member, _) -> id member
  | V_lit (VL_int n, _) -> Nat_big_num.to_string n ^ " : %i128"
  | V_lit (((VL_bits _ | VL_bool _ | VL_unit) as literal), _) -> Jib_util.string_of_value literal
  | V_field (record, field, _) -> value record ^ "." ^ id field
  | V_call (op, arguments) -> sprintf "%s(%s)" (operator op) (commas value arguments)
  | other -> unsupported (Jib_util.string_of_cval other)

let rec place = function
  | CL_id (variable, _) -> name variable
  | CL_field (record, field, _) -> place record ^ "." ^ id field
  | other -> unsupported (Jib_util.string_of_clexp other)

(* isla jumps to positions, not to labels. *)
let body instructions =
  let flat = Jib_optimize.(instructions |> flatten_instrs |> remove_clear |> remove_dead_code) in
  let positions = Hashtbl.create 16 in
  let keep (count, kept) (I_aux (step, _) as instruction) =
    match step with
    | I_label label ->
        Hashtbl.replace positions label count;
        (count, kept)
    | I_comment _ -> (count, kept)
    | _ -> (count + 1, instruction :: kept)
  in
  let _, reversed = List.fold_left keep (0, []) flat in
  let line (I_aux (step, _) as instruction) =
    match step with
    | I_decl (t, variable) -> sprintf "%s : %s" (name variable) (typ t)
    | I_init (t, variable, Init_cval v) -> sprintf "%s : %s = %s" (name variable) (typ t) (value v)
    | I_jump (condition, label) ->
        sprintf "jump %s goto %d ` \"%s\"" (value condition) (Hashtbl.find positions label) label
    | I_goto label -> sprintf "goto %d" (Hashtbl.find positions label)
    | I_copy (target, v) -> sprintf "%s = %s" (place target) (value v)
    | I_funcall (CR_one target, _, (callee, _), arguments) ->
        sprintf "%s = %s(%s)" (place target) (id callee) (commas value arguments)
    | I_end _ -> "end"
    (* Both end the exploration with an error. *)
    | I_exit _ | I_undefined _ -> "failure"
    | _ -> unsupported (Jib_util.string_of_instr instruction)
  in
  String.concat "" (List.rev_map (fun i -> "  " ^ line i ^ ";\n") reversed)

let typed (field, t) = id field ^ " : " ^ typ t

let definition (CDEF_aux (shape, _)) =
  match shape with
  | CDEF_type (CTD_enum (enum, members)) -> sprintf "enum %s {%s}" (id enum) (commas id members)
  | CDEF_type (CTD_struct (record, _, fields)) -> sprintf "struct %s {%s}" (id record) (commas typed fields)
  | CDEF_let (_, bindings, setup) ->
      sprintf "let (%s) {\n%s  return : %%unit = ();\n  end;\n}" (commas typed bindings) (body setup)
  | CDEF_val (callee, _, arguments, result, primitive) ->
      let extern = Option.fold ~none:"" ~some:(sprintf " = \"%s\"") primitive in
      sprintf "val %s%s : (%s) -> %s" (id callee) extern (commas typ arguments) (typ result)
  | CDEF_fundef (callee, Return_plain, parameters, instructions) ->
      sprintf "fn %s(%s) {\n%s}" (id callee) (commas name parameters) (body instructions)
  (* Sail declares a union of exceptions for every model. Any use of a union is refused above. *)
  | CDEF_type (CTD_abbrev _ | CTD_variant _) | CDEF_pragma _ -> ""
  | _ -> unsupported "registers or abstract types"

let print_model output (state : Interactive.State.istate) =
  let module Compiler = Jib_compile.Make (Config) in
  let context = Jib_compile.initial_ctx ~for_target:"isla" state.env state.effect_info in
  let definitions, _ = Compiler.compile_ast context state.ast in
  Out_channel.with_open_text (Option.value output ~default:"model.ir") (fun channel ->
      List.iter (fun d -> output_string channel (definition d ^ "\n")) definitions)

let rewrites =
  Rewrites.
    [
      ("instantiate_outcomes", [ String_arg "isla"; Bool_arg false ]);
      ("realize_mappings", []);
      ("remove_vector_subrange_pats", []);
      ("pattern_literals", [ Literal_arg "all" ]);
      ("tuple_assignments", []);
      ("vector_concat_assignments", []);
      ("simple_struct_assignments", []);
      ("exp_lift_assign", []);
      ("merge_function_clauses", []);
      ("recheck_defs", []);
    ]

let options =
  let preserve f = Specialize.add_initial_calls (Ast_compare.IdSet.singleton (mk_id f)) in
  [ (Flag.create ~prefix:[ "isla" ] ~arg:"function" "preserve", Arg.String preserve, "print this and what it calls") ]

let _ = Target.register ~name:"isla" ~flag:"isla_ir" ~options ~rewrites print_model
