import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import tla2sany.semantic.LetInNode;
import tla2sany.semantic.LevelConstants;
import tla2sany.semantic.LevelNode;
import tla2sany.semantic.ModuleNode;
import tla2sany.semantic.OpDeclNode;
import tla2sany.semantic.OpDefNode;
import tla2sany.semantic.SemanticNode;
import tlc2.TLCGlobals;
import tlc2.tool.ITool;

/**
 * Finds what would let any TLC pass a model without searching all of it:
 *
 * <pre>
 * "unviewed"     a variable that the VIEW does not have whole, so that different states are merged
 * "unannounced"  an action without Announce, beside others that have it
 * "early"        a guard after an Announce, where that can count a step which the guard rules out
 * "unfired"      an action that the model can announce, and that never took effect
 * "constant"     a property without variables
 * "timeless"     a temporal property that speaks of one state, which is then the first
 * </pre>
 *
 * The system properties realmcheck.init, .next, .invariants and .temporal name the model's operators.
 */
final class Omissions {
    private static final Set<String> CONJUNCTIONS = Set.of("$ConjList", "\\land");
    private static final Set<String> CHOICES = Set.of("$DisjList", "\\lor", "$IfThenElse", "$Case");
    private static final Set<String> LOSSLESS = Set.of("$Tuple", "$RcdConstructor", "$Pair", "Canonical");

    private final StringJoiner findings = new StringJoiner(",", "[", "]");
    private final ModuleNode root;

    private Omissions(ModuleNode root) {
        this.root = root;
    }

    static String findings(ITool tool) {
        Omissions omissions = new Omissions(Dialect.rootModule(tool));
        if (tool.getViewSpec() != null) {
            omissions.checkView(tool.getViewSpec());
        }
        omissions.checkProperties();
        for (OpDefNode next : omissions.named("next")) {
            omissions.checkSteps(next.getBody());
            ActionNames.of(tool, omissions.named("init").get(0).getBody(), next.getBody()).forEach((name, place) -> {
                if (!Toolkit.hasTakenEffect(name)) {
                    omissions.note(place, "unfired", name);
                }
            });
        }
        return omissions.findings.toString();
    }

    private List<OpDefNode> named(String property) {
        return List.of(System.getProperty("realmcheck." + property, "").split(",")).stream()
                .map(root::getOpDef).filter(definition -> definition != null).collect(Collectors.toList());
    }

    private void note(SemanticNode node, String construct, String name) {
        findings.add(Syntax.finding(node, construct, name));
    }

    private void checkProperties() {
        for (OpDefNode invariant : named("invariants")) {
            if (invariant.getLevel() == LevelConstants.ConstantLevel) {
                note(invariant, "constant", invariant.getName().toString());
            }
        }
        for (OpDefNode property : named("temporal")) {
            if (property.getLevel() < LevelConstants.TemporalLevel) {
                note(property, "timeless", property.getName().toString());
            }
        }
    }

    private void checkView(SemanticNode view) {
        Set<String> whole = new HashSet<>();
        addWholeParts(view, whole);
        for (OpDeclNode variable : root.getVariableDecls()) {
            if (!whole.contains(variable.getName().toString())) {
                note(view, "unviewed", variable.getName().toString());
            }
        }
    }

    private static void addWholeParts(SemanticNode node, Set<String> whole) {
        whole.add(Syntax.operator(node));
        if (LOSSLESS.contains(Syntax.operator(node))) {
            List.of(Syntax.operands(node)).forEach(part -> addWholeParts(part, whole));
        } else if (node instanceof LetInNode || (Syntax.definition(node) != null && Syntax.operands(node).length == 0)) {
            addWholeParts(Syntax.subformulas(node).get(0), whole);
        }
    }

    /**
     * A search counts the last label when a step is complete. That is a stale one if the step has
     * none. Random walks count each label at once, since they take few of the steps that they try.
     */
    private void checkSteps(SemanticNode next) {
        Set<SemanticNode> unlabelled = new HashSet<>();
        if (Syntax.uses(next, "Announce")) {
            addUnlabelled(next, unlabelled, new HashSet<>());
        }
        unlabelled.stream().filter(step -> Syntax.uses(step, "'")).forEach(step -> note(step, "unannounced", ""));
        if (TLCGlobals.simulator != null || !unlabelled.isEmpty()) {
            Syntax.reachedFrom(next).stream().filter(node -> CONJUNCTIONS.contains(Syntax.operator(node)))
                    .forEach(node -> checkOrder(Syntax.subformulas(node)));
        }
    }

    private static void addUnlabelled(SemanticNode node, Set<SemanticNode> unlabelled, Set<SemanticNode> seen) {
        if (!seen.add(node) || Syntax.operator(node).equals("Announce")) {
            return;
        }
        List<SemanticNode> parts = Syntax.subformulas(node);
        if (!Syntax.uses(node, "Announce")) {
            if (!Syntax.operator(node).equals("FALSE")) {
                unlabelled.add(node);
            }
        } else if (CHOICES.contains(Syntax.operator(node))) {
            parts.forEach(part -> addUnlabelled(part, unlabelled, seen));
        } else {
            parts.stream().filter(part -> Syntax.uses(part, "Announce")).forEach(part -> addUnlabelled(part, unlabelled, seen));
        }
    }

    private void checkOrder(List<SemanticNode> conjuncts) {
        boolean isAnnounced = false;
        for (SemanticNode conjunct : conjuncts) {
            if (isAnnounced && isGuard(conjunct, new HashSet<>())) {
                note(conjunct, "early", "");
            }
            isAnnounced |= Syntax.uses(conjunct, "Announce");
        }
    }

    /** `x' # x` only steers a walk away from steps that change nothing. */
    private static boolean isGuard(SemanticNode node, Set<SemanticNode> seen) {
        String operator = Syntax.operator(node);
        if (operator.equals("=") || operator.equals("/=")) {
            SemanticNode left = Syntax.operands(node)[0];
            return !Syntax.operator(left).equals("'") || (operator.equals("/=")
                    && !Syntax.operator(Syntax.operands(left)[0]).equals(Syntax.operator(Syntax.operands(node)[1])));
        }
        List<SemanticNode> parts = Syntax.subformulas(node);
        return !operator.equals("UNCHANGED") && seen.add(node) && (parts.isEmpty()
                || ((LevelNode) node).getLevel() < LevelConstants.ActionLevel || parts.stream().anyMatch(part -> isGuard(part, seen)));
    }
}
