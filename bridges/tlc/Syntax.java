import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import tla2sany.semantic.LabelNode;
import tla2sany.semantic.LetInNode;
import tla2sany.semantic.ModuleNode;
import tla2sany.semantic.OpApplNode;
import tla2sany.semantic.OpArgNode;
import tla2sany.semantic.OpDefNode;
import tla2sany.semantic.SemanticNode;
import tla2sany.semantic.StringNode;
import tla2sany.semantic.SubstInNode;

/** Walks a parsed model, through the definitions that it uses: LOCAL ones are reached no other way. */
final class Syntax {
    private static final Set<String> STANDARD = Set.of("Naturals", "Integers", "Reals", "Sequences",
            "FiniteSets", "Bags", "TLC", "TLCExt", "Randomization");
    private static final Map<String, Map<SemanticNode, Boolean>> USES = new HashMap<>();

    private Syntax() {}

    /** The name of the operator that the node applies, or "" if it applies none. */
    static String operator(SemanticNode node) {
        return node instanceof OpApplNode ? ((OpApplNode) node).getOperator().getName().toString() : "";
    }

    /** Every expression of the model outside the standard modules, in the order of its definitions. */
    static List<SemanticNode> expressions(ModuleNode root) {
        return reachedFrom(root.getOpDefs());
    }

    static List<SemanticNode> reachedFrom(SemanticNode... starts) {
        List<SemanticNode> found = new ArrayList<>();
        Set<SemanticNode> visited = Collections.newSetFromMap(new IdentityHashMap<>());
        for (SemanticNode start : starts) {
            visit(start, visited, found);
        }
        return found;
    }

    private static void visit(SemanticNode node, Set<SemanticNode> visited, List<SemanticNode> found) {
        if (node != null && visited.add(node) && !isStandard(node)) {
            if (!(node instanceof OpDefNode)) {
                found.add(node);
            }
            parts(node).forEach(part -> visit(part, visited, found));
        }
    }

    static boolean isStandard(SemanticNode node) {
        return STANDARD.contains(node.getLocation().source());
    }

    /** Its operands and bounds, and the definition that it uses. */
    static List<SemanticNode> parts(SemanticNode node) {
        SemanticNode[] children = node instanceof OpDefNode ? new SemanticNode[] {((OpDefNode) node).getBody()} : node.getChildren();
        List<SemanticNode> parts = new ArrayList<>(Arrays.asList(children == null ? new SemanticNode[0] : children));
        SemanticNode used = node instanceof OpApplNode ? ((OpApplNode) node).getOperator()
                : node instanceof OpArgNode ? ((OpArgNode) node).getOp() : null;
        parts.add(used instanceof OpDefNode ? used : null);
        parts.removeIf(part -> part == null);
        return parts;
    }

    /** The formulas of which a formula is made, as TLC takes it apart to find a step. */
    static List<SemanticNode> subformulas(SemanticNode node) {
        if (node instanceof LetInNode || node instanceof SubstInNode) {
            return List.of(node instanceof LetInNode ? ((LetInNode) node).getBody() : ((SubstInNode) node).getBody());
        }
        if (node instanceof LabelNode || definition(node) != null) {
            return List.of(node instanceof LabelNode ? ((LabelNode) node).getBody() : definition(node).getBody());
        }
        switch (operator(node)) {
            case "$ConjList":
            case "\\land":
            case "$DisjList":
            case "\\lor":
            case "$BoundedExists":
            case "$BoundedForall":
                return List.of(operands(node));
            case "$IfThenElse":
            case "=>":
                return List.of(operands(node)).subList(1, operands(node).length);
            case "$Case":
                return Arrays.stream(operands(node)).map(arm -> operands(arm)[1]).collect(Collectors.toList());
            default:
                return List.of();
        }
    }

    /** That of the operator which the node applies, unless it is built in or standard. */
    static OpDefNode definition(SemanticNode node) {
        SemanticNode used = node instanceof OpApplNode ? ((OpApplNode) node).getOperator() : null;
        return used instanceof OpDefNode && ((OpDefNode) used).getBody() != null && !isStandard(used) ? (OpDefNode) used : null;
    }

    static SemanticNode[] operands(SemanticNode application) {
        return ((OpApplNode) application).getArgs();
    }

    static String text(SemanticNode string) {
        return ((StringNode) string).getRep().toString();
    }

    /** Whether the operator is applied in the node, or in a definition that it uses. */
    static boolean uses(SemanticNode node, String operator) {
        Map<SemanticNode, Boolean> known = USES.computeIfAbsent(operator, unused -> new IdentityHashMap<>());
        if (known.putIfAbsent(node, false) == null) {
            known.put(node, operator(node).equals(operator) || parts(node).stream().anyMatch(part -> uses(part, operator)));
        }
        return known.get(node);
    }

    /** A JSON object with the node's place, what is wrong there, and the name that it concerns. */
    static String finding(SemanticNode node, String construct, String name) {
        return "{\"module\":" + Itf.quote(node.getLocation().source()) + ",\"line\":" + node.getLocation().beginLine()
                + ",\"construct\":" + Itf.quote(construct) + ",\"name\":" + Itf.quote(name) + "}";
    }
}
