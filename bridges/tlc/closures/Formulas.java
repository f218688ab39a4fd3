import java.util.Arrays;
import java.util.Set;
import tla2sany.semantic.OpDefNode;
import tla2sany.semantic.SemanticNode;

/** Compiles formulas, and membership of sets. */
final class Formulas {
    private static final Set<String> TESTS = Set.of("=", "/=", "<", ">", "\\leq", "\\geq", "\\in", "\\notin", "\\subseteq", "\\lnot",
            "$ConjList", "\\land", "$DisjList", "\\lor", "=>", "\\equiv", "$BoundedExists", "$BoundedForall", "UNCHANGED", "Assert", "Announce");
    private static final Set<String> UNBUILT = Set.of("Nat", "Int", "STRING", "..", "SUBSET", "Seq", "$SetOfFcns", "$SetOfRcds",
            "$CartesianProd", "\\union", "\\", "DOMAIN");

    private final Expressions compiler;

    Formulas(Expressions compiler) {
        this.compiler = compiler;
    }

    Code.Test test(SemanticNode node, Scope scope) {
        String name = compiler.symbols.builtIn(node, scope);
        if (TESTS.contains(name)) {
            int before = compiler.dependencies;
            Code.Test test = builtIn(name, node, scope);
            if (compiler.dependencies > before) {
                return test;
            }
            Code constant = new Code.Constant(frame -> Datum.Word.of(test.holds(frame)));
            return frame -> constant.run(frame) == Datum.Word.TRUE;
        }
        Code code = compiler.value(node, scope);
        return frame -> code.run(frame).truth();
    }

    Code.Test builtIn(String name, SemanticNode node, Scope scope) {
        SemanticNode[] parts = Syntax.operands(node);
        switch (name) {
            case "$ConjList":
            case "\\land":
            case "$DisjList":
            case "\\lor":
                return junction(tests(parts, scope), name.equals("$DisjList") || name.equals("\\lor"));
            case "\\lnot":
            case "=>":
            case "\\equiv":
            case "Assert":
                return connective(name, test(parts[0], scope), name.equals("=>") || name.equals("\\equiv") ? test(parts[1], scope) : null);
            case "$BoundedExists":
            case "$BoundedForall":
                return quantifier(node, scope, name.equals("$BoundedExists"));
            case "\\in":
            case "\\notin":
            case "\\subseteq":
                return membership(name, compiler.value(parts[0], scope), within(parts[1], scope));
            case "UNCHANGED":
                return comparison("=", compiler.value(parts[0], scope.primed(true)), compiler.value(parts[0], scope));
            case "Announce":
                Code label = compiler.value(parts[0], scope);
                compiler.dependencies++;
                return frame -> (compiler.announced = new Operator.Argument(label, frame)) != null;
            default:
                if (!TESTS.contains(name)) {
                    throw new Datum.Unsupported(name.replace("$", "") + " at " + node.getLocation());
                }
                return comparison(name, compiler.value(parts[0], scope), compiler.value(parts[1], scope));
        }
    }

    private Code.Test[] tests(SemanticNode[] nodes, Scope scope) {
        return Arrays.stream(nodes).map(node -> test(node, scope)).toArray(Code.Test[]::new);
    }

    private static Code.Test junction(Code.Test[] parts, boolean decisive) {
        return frame -> {
            for (Code.Test part : parts) {
                if (part.holds(frame) == decisive) {
                    return decisive;
                }
            }
            return !decisive;
        };
    }

    private static Code.Test connective(String name, Code.Test first, Code.Test second) {
        switch (name) {
            case "\\lnot":
                return frame -> !first.holds(frame);
            case "=>":
                return frame -> !first.holds(frame) || second.holds(frame);
            case "\\equiv":
                return frame -> first.holds(frame) == second.holds(frame);
            default:
                return frame -> {
                    if (!first.holds(frame)) {
                        throw new Datum.NoValue("an assertion fails");
                    }
                    return true;
                };
        }
    }

    private static Code.Test comparison(String name, Code a, Code b) {
        switch (name) {
            case "=":
                return frame -> a.run(frame).id == b.run(frame).id;
            case "/=":
                return frame -> a.run(frame).id != b.run(frame).id;
            case "<":
                return frame -> a.run(frame).number() < b.run(frame).number();
            case ">":
                return frame -> a.run(frame).number() > b.run(frame).number();
            case "\\leq":
                return frame -> a.run(frame).number() <= b.run(frame).number();
            default:
                return frame -> a.run(frame).number() >= b.run(frame).number();
        }
    }

    private Code.Test quantifier(SemanticNode node, Scope scope, boolean exists) {
        Binder binder = new Binder(compiler, node, scope);
        Code.Test body = test(Syntax.operands(node)[0], binder.scope);
        return frame -> binder.any(frame, () -> body.holds(frame) == exists) == exists;
    }

    private static Code.Test membership(String name, Code member, Code.Within set) {
        boolean wanted = name.equals("\\in");
        return name.equals("\\subseteq") ? frame -> hasAll(set, frame, member.run(frame).items())
                : frame -> set.has(frame, member.run(frame)) == wanted;
    }

    private static boolean hasAll(Code.Within set, Object[] frame, Datum[] members) {
        for (Datum member : members) {
            if (!set.has(frame, member)) {
                return false;
            }
        }
        return true;
    }

    Code.Within within(SemanticNode node, Scope scope) {
        Symbols symbols = compiler.symbols;
        String name = symbols.builtIn(node, scope);
        if (UNBUILT.contains(name)) {
            return unbuilt(name, Syntax.operands(node), scope);
        }
        boolean isDefined = name.isEmpty() && symbols.local(node, scope) == null && symbols.operator(node, scope) instanceof OpDefNode;
        OpDefNode definition = isDefined ? (OpDefNode) symbols.operator(node, scope) : null;
        if (isDefined && definition.getArity() == 0 && isVast(definition.getBody())) {
            return within(definition.getBody(), scope.bare());
        }
        Code set = compiler.value(node, scope);
        return (frame, member) -> set.run(frame).has(member);
    }

    private static boolean isVast(SemanticNode set) {
        return UNBUILT.contains(Syntax.operator(set)) && Set.of("Nat", "Int", "STRING", "SUBSET", "Seq", "$SetOfFcns", "$SetOfRcds")
                .stream().anyMatch(operator -> Syntax.uses(set, operator));
    }

    private Code.Within unbuilt(String name, SemanticNode[] parts, Scope scope) {
        switch (name) {
            case "Nat":
            case "Int":
                return (frame, x) -> x instanceof Datum.Num && (x.id >= 0 || name.equals("Int"));
            case "STRING":
                return (frame, x) -> x instanceof Datum.Word && ((Datum.Word) x).kind == Datum.Word.Kind.STRING;
            case "..":
                Code[] ends = compiler.values(parts, scope);
                return (frame, x) -> ends[0].run(frame).number() <= x.id && x.id <= ends[1].run(frame).number();
            case "DOMAIN":
                Code function = compiler.value(parts[0], scope);
                return (frame, x) -> function.run(frame).get(x, null) != null;
            case "$SetOfFcns":
                Code domain = compiler.value(parts[0], scope);
                Code.Within range = within(parts[1], scope);
                return (frame, x) -> x.isFunction() && hasAll(range, frame, x.mapping().values)
                        && new Datum.Members(x.mapping().keys).id == domain.run(frame).id;
            case "$SetOfRcds":
            case "$CartesianProd":
                return product(parts, scope, name.equals("$SetOfRcds"));
            default:
                Code.Within first = within(parts[0], scope);
                Code.Within second = parts.length > 1 ? within(parts[1], scope) : null;
                return name.equals("\\union") ? (frame, x) -> first.has(frame, x) || second.has(frame, x)
                        : name.equals("\\") ? (frame, x) -> first.has(frame, x) && !second.has(frame, x)
                        : name.equals("SUBSET") ? (frame, x) -> x instanceof Datum.Members && hasAll(first, frame, x.items())
                        : (frame, x) -> x.isFunction() && x.mapping().isSequence() && hasAll(first, frame, x.mapping().values);
        }
    }

    private Code.Within product(SemanticNode[] parts, Scope scope, boolean isRecord) {
        Datum[] keys = new Datum[parts.length];
        Code.Within[] sets = new Code.Within[parts.length];
        Arrays.setAll(keys, i -> isRecord ? Data.field(Syntax.text(Syntax.operands(parts[i])[0])) : Datum.Num.of(i + 1));
        Arrays.setAll(sets, i -> within(isRecord ? Syntax.operands(parts[i])[1] : parts[i], scope));
        return (frame, x) -> {
            boolean fits = x.isFunction() && x.mapping().keys.length == keys.length;
            for (int i = 0; fits && i < keys.length; i++) {
                Datum part = x.mapping().get(keys[i], null);
                fits = part != null && sets[i].has(frame, part);
            }
            return fits;
        };
    }
}
