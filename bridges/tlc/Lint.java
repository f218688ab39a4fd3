import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.StringJoiner;
import tla2sany.semantic.ModuleNode;
import tla2sany.semantic.OpApplNode;
import tla2sany.semantic.OpArgNode;
import tla2sany.semantic.OpDefNode;
import tla2sany.semantic.SemanticNode;

/**
 * Finds the constructs on which the default TLC can miss a violation: a function constructor that
 * TLCEval does not force (tlaplus issues 1145 and 1302), and ENABLED (issue 725).
 */
final class Lint {
    private static final Set<String> STANDARD = Set.of("Naturals", "Integers", "Reals", "Sequences",
            "FiniteSets", "Bags", "TLC", "TLCExt", "Randomization");
    private static final Set<String> LAZY_FUNCTIONS =
            Set.of("$FcnConstructor", "$NonRecursiveFcnSpec", "$RecursiveFcnSpec");

    private final StringJoiner findings = new StringJoiner(",", "[", "]");
    private final Set<SemanticNode> visited = Collections.newSetFromMap(new IdentityHashMap<>());

    private Lint() {}

    static String findings(ModuleNode root) {
        Lint lint = new Lint();
        for (OpDefNode definition : root.getOpDefs()) {
            if (!STANDARD.contains(definition.getBody().getLocation().source())) {
                lint.visit(definition.getBody(), false);
            }
        }
        return lint.findings.toString();
    }

    private void visit(SemanticNode node, boolean forced) {
        if (node == null || !visited.add(node)) {
            return;
        }
        String operator = node instanceof OpApplNode ? ((OpApplNode) node).getOperator().getName().toString() : "";
        if (operator.equals("ENABLED") || operator.equals("$WF") || operator.equals("$SF")) {
            report(node, "enabled");
        } else if (LAZY_FUNCTIONS.contains(operator) && !forced) {
            report(node, "function");
        }
        if (node instanceof OpArgNode) {
            Object lambda = ((OpArgNode) node).getOp();
            if (lambda instanceof OpDefNode && ((OpDefNode) lambda).getName().toString().equals("LAMBDA")) {
                visit(((OpDefNode) lambda).getBody(), false);
            }
        }
        SemanticNode[] children = node.getChildren();
        for (int i = 0; children != null && i < children.length; i++) {
            visit(children[i], operator.equals("TLCEval"));
        }
    }

    private void report(SemanticNode node, String construct) {
        findings.add("{\"module\":" + Itf.quote(node.getLocation().source())
                + ",\"line\":" + node.getLocation().beginLine() + ",\"construct\":" + Itf.quote(construct) + "}");
    }
}
