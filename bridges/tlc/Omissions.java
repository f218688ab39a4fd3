import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import tla2sany.semantic.LevelConstants;
import tla2sany.semantic.LevelNode;
import tla2sany.semantic.ModuleNode;
import tla2sany.semantic.OpApplNode;
import tla2sany.semantic.OpDeclNode;
import tla2sany.semantic.SemanticNode;
import tla2sany.semantic.StringNode;

/**
 * Finds what would let any TLC pass a model without searching all of it:
 *
 * <pre>
 * "unviewed"     a variable that the VIEW leaves out, so that different states are merged
 * "unannounced"  an action without Announce, beside others that have it
 * "early"        an Announce with conjuncts after it, which counts steps that they rule out
 * "unfired"      an action, named in an Announce, that was never taken or refused
 * </pre>
 */
final class Omissions {
    private static final Set<String> DISJUNCTIONS = Set.of("$DisjList", "\\lor");
    private static final Set<String> CONJUNCTIONS = Set.of("$ConjList", "\\land");

    private final StringJoiner findings = new StringJoiner(",", "[", "]");
    private final Set<String> fired;

    private Omissions(Set<String> reached) {
        fired = reached.stream().map(name -> name.split("\\.")[0]).collect(Collectors.toSet());
        fired.addAll(reached);
    }

    /** `view` is null if there is none, and `reached` is Toolkit's. */
    static String findings(ModuleNode root, SemanticNode view, Set<String> reached) {
        Omissions omissions = new Omissions(reached);
        if (view != null) {
            omissions.checkView(root, view);
        }
        for (SemanticNode node : Syntax.expressions(root)) {
            String operator = Syntax.operator(node);
            if (DISJUNCTIONS.contains(operator)) {
                omissions.checkAlternatives(operands(node));
            } else if (CONJUNCTIONS.contains(operator)) {
                omissions.checkOrder(operands(node));
            } else if (operator.equals("Announce")) {
                omissions.checkLabel(operands(node)[0]);
            }
        }
        return omissions.findings.toString();
    }

    private void checkView(ModuleNode root, SemanticNode view) {
        Set<String> viewed = Syntax.reachedFrom(view).stream().map(Syntax::operator).collect(Collectors.toSet());
        for (OpDeclNode variable : root.getVariableDecls()) {
            if (!viewed.contains(variable.getName().toString())) {
                findings.add(Syntax.finding(view, "unviewed", variable.getName().toString()));
            }
        }
    }

    private void checkAlternatives(SemanticNode[] disjuncts) {
        List<SemanticNode> actions = Arrays.stream(disjuncts).filter(Omissions::changesState).collect(Collectors.toList());
        if (actions.stream().anyMatch(Omissions::announces)) {
            actions.stream().filter(action -> !announces(action))
                    .forEach(action -> findings.add(Syntax.finding(action, "unannounced", "")));
        }
    }

    private void checkOrder(SemanticNode[] conjuncts) {
        for (int i = 0; i < conjuncts.length - 1; i++) {
            SemanticNode last = conjuncts[i];
            while (CONJUNCTIONS.contains(Syntax.operator(last))) {
                last = operands(last)[operands(last).length - 1];
            }
            if (Syntax.operator(last).equals("Announce") && !Syntax.operator(conjuncts[i + 1]).equals("UNCHANGED")) {
                findings.add(Syntax.finding(last, "early", ""));
            }
        }
    }

    private void checkLabel(SemanticNode label) {
        if (Syntax.operator(label).equals("$RcdConstructor") && field(label, "setup") == null) {
            checkName(field(label, "action"));
        }
    }

    /** A name that is computed is left to the manifest's list of actions. */
    private void checkName(SemanticNode name) {
        if (name instanceof StringNode && !fired.contains(((StringNode) name).getRep().toString())) {
            findings.add(Syntax.finding(name, "unfired", ((StringNode) name).getRep().toString()));
        } else if (Syntax.operator(name).equals("$IfThenElse")) {
            checkName(operands(name)[1]);
            checkName(operands(name)[2]);
        }
    }

    private static SemanticNode field(SemanticNode record, String name) {
        return Arrays.stream(operands(record)).map(Omissions::operands)
                .filter(pair -> ((StringNode) pair[0]).getRep().toString().equals(name))
                .map(pair -> pair[1]).findFirst().orElse(null);
    }

    private static SemanticNode[] operands(SemanticNode application) {
        return ((OpApplNode) application).getArgs();
    }

    /** One that only stutters needs no label. */
    private static boolean changesState(SemanticNode node) {
        return ((LevelNode) node).getLevel() == LevelConstants.ActionLevel && uses(node, "'");
    }

    private static boolean announces(SemanticNode node) {
        return uses(node, "Announce");
    }

    private static boolean uses(SemanticNode node, String operator) {
        return Syntax.reachedFrom(node).stream().anyMatch(part -> Syntax.operator(part).equals(operator));
    }
}
