import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import tla2sany.semantic.LetInNode;
import tla2sany.semantic.ModuleNode;
import tla2sany.semantic.OpApplNode;
import tla2sany.semantic.OpDefNode;
import tla2sany.semantic.SemanticNode;
import tla2sany.st.Location;

/** The places in a model's steps where a fault can be seeded. checking/mutating/faults.py edits the text there. */
final class Sites {
    private static final Set<String> COMPARISONS = Set.of("=", "/=", "<", ">", "\\leq", "\\geq");
    private static final Set<String> FORMULAS = Set.of("\\in", "\\notin", "\\subseteq", "\\lnot", "=>", "\\equiv", "$ConjList",
            "\\land", "$DisjList", "\\lor", "$BoundedExists", "$BoundedForall");
    /** What these are given is no part of a step. */
    private static final Set<String> ASIDE = Set.of("Announce", "Assert", "On");

    private final StringJoiner sites = new StringJoiner(",", "[", "]");
    private final Set<SemanticNode> visited = Collections.newSetFromMap(new IdentityHashMap<>());

    private Sites() {}

    /** For each: its kind, its module, its span, and the spans of the parts that the edit needs. */
    static String json(ModuleNode root, List<String> operators) {
        Sites found = new Sites();
        operators.forEach(name -> found.visit(root.getOpDef(name)));
        return found.sites.toString();
    }

    private void visit(SemanticNode node) {
        if (node != null && visited.add(node) && !ASIDE.contains(Syntax.operator(node))) {
            if (node instanceof OpApplNode) {
                note(node, Syntax.operator(node), Syntax.operands(node));
            }
            // A LET's definitions are reached where they are used.
            (node instanceof LetInNode ? Syntax.subformulas(node) : Syntax.parts(node)).forEach(this::visit);
        }
    }

    private void note(SemanticNode node, String name, SemanticNode[] parts) {
        if (name.equals("$ConjList") || name.equals("\\land")) {
            Arrays.stream(parts).filter(Sites::isCondition).forEach(part -> add("conjunct", part));
        } else if (name.equals("$DisjList") || name.equals("\\lor")) {
            Arrays.stream(parts).filter(Sites::isCondition).forEach(part -> add("disjunct", part));
        } else if (name.equals("$IfThenElse") && isCondition(parts[0])) {
            add("branch", parts[0]);
        } else if (name.equals("=") && Syntax.operator(parts[0]).equals("'")) {
            add("assignment", parts[1], Syntax.operands(parts[0])[0]);
        } else if (COMPARISONS.contains(name)) {
            add("comparison", node, parts);
        } else if (name.equals("$Except")) {
            Arrays.stream(parts).skip(1).forEach(change -> add("change", Syntax.operands(change)[1]));
        } else if (name.equals("\\union")) {
            Arrays.stream(parts).filter(part -> !Syntax.operator(part).equals(name)).forEach(part -> add("members", part));
        } else if (name.equals("\\")) {
            add("members", parts[1]);
        } else if (Syntax.definition(node) != null && parts.length > 0) {
            Arrays.stream(parts).filter(part -> isFormula(part, 0) && isCondition(part)).forEach(part -> add("argument", part));
            if (changesFirstArgument(Syntax.definition(node), Syntax.definition(node).getBody(), 0)) {
                add("effect", node, parts[0]);
            }
        }
    }

    private static boolean isCondition(SemanticNode node) {
        return !Syntax.operator(node).equals("On") && List.of("'", "UNCHANGED", "Announce").stream().noneMatch(op -> Syntax.uses(node, op));
    }

    private static boolean isFormula(SemanticNode node, int depth) {
        String name = Syntax.operator(node);
        boolean isIndirect = depth < 8 && (node instanceof LetInNode || Syntax.definition(node) != null);
        return FORMULAS.contains(name) || COMPARISONS.contains(name) || (isIndirect && isFormula(Syntax.subformulas(node).get(0), depth + 1));
    }

    /** Whether the expression is the definition's first parameter, changed or not. */
    private static boolean changesFirstArgument(OpDefNode definition, SemanticNode node, int depth) {
        OpDefNode used = Syntax.definition(node);
        if (depth > 16 || !(node instanceof OpApplNode || node instanceof LetInNode)) {
            return false;
        }
        if (Syntax.operator(node).equals("$Except")
                || (used != null && used.getArity() > 0 && changesFirstArgument(used, used.getBody(), depth + 1))) {
            return changesFirstArgument(definition, Syntax.operands(node)[0], depth + 1);
        }
        if (node instanceof LetInNode || (used != null && used.getArity() == 0) || Syntax.operator(node).equals("$IfThenElse")) {
            return Syntax.subformulas(node).stream().allMatch(arm -> changesFirstArgument(definition, arm, depth + 1));
        }
        return ((OpApplNode) node).getOperator() == definition.getParams()[0];
    }

    private void add(String kind, SemanticNode node, SemanticNode... parts) {
        List<String> spans = new ArrayList<>(List.of(span(node)));
        Arrays.stream(parts).forEach(part -> spans.add(span(part)));
        sites.add("{\"kind\":" + Itf.quote(kind) + ",\"module\":" + Itf.quote(node.getLocation().source()) + ",\"spans\":" + spans + "}");
    }

    private static String span(SemanticNode node) {
        Location place = node.getLocation();
        return List.of(place.beginLine(), place.beginColumn(), place.endLine(), place.endColumn()).toString();
    }
}
