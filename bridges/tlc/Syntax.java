import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import tla2sany.semantic.ModuleNode;
import tla2sany.semantic.OpApplNode;
import tla2sany.semantic.OpArgNode;
import tla2sany.semantic.OpDefNode;
import tla2sany.semantic.SemanticNode;

/** Walks a parsed model, through the definitions that it uses: LOCAL ones are reached no other way. */
final class Syntax {
    private static final Set<String> STANDARD = Set.of("Naturals", "Integers", "Reals", "Sequences",
            "FiniteSets", "Bags", "TLC", "TLCExt", "Randomization");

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
        if (node == null || !visited.add(node)) {
            return;
        }
        if (node instanceof OpDefNode) {
            visit(((OpDefNode) node).getBody(), visited, found);
            return;
        }
        if (STANDARD.contains(node.getLocation().source())) {
            return;
        }
        found.add(node);
        SemanticNode[] children = node.getChildren();
        for (int i = 0; children != null && i < children.length; i++) {
            visit(children[i], visited, found);
        }
        SemanticNode used = node instanceof OpApplNode ? ((OpApplNode) node).getOperator()
                : node instanceof OpArgNode ? ((OpArgNode) node).getOp() : null;
        if (used instanceof OpDefNode) {
            visit(used, visited, found);
        }
    }

    /** A JSON object with the node's place, what is wrong there, and the name that it concerns. */
    static String finding(SemanticNode node, String construct, String name) {
        return "{\"module\":" + Itf.quote(node.getLocation().source()) + ",\"line\":" + node.getLocation().beginLine()
                + ",\"construct\":" + Itf.quote(construct) + ",\"name\":" + Itf.quote(name) + "}";
    }
}
