import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tla2sany.semantic.FormalParamNode;
import tla2sany.semantic.LetInNode;
import tla2sany.semantic.LevelConstants;
import tla2sany.semantic.OpApplNode;
import tla2sany.semantic.OpDeclNode;
import tla2sany.semantic.OpDefNode;
import tla2sany.semantic.SemanticNode;
import tla2sany.semantic.StringNode;
import tla2sany.semantic.SubstInNode;
import tla2sany.semantic.SymbolNode;
import tlc2.tool.ITool;
import tlc2.tool.TLCState;
import tlc2.util.Context;
import tlc2.value.impl.FcnRcdValue;
import tlc2.value.impl.StringValue;
import tlc2.value.impl.Value;

/**
 * The names that a model can announce, whether or not it ever does. It follows the field `action`
 * of each label back through operators, records, sets, functions and variables, to strings.
 */
final class ActionNames {
    // Besides field names, the parts of a path into a value.
    private static final String MEMBER = "{}";
    private static final String IMAGE = "[]";
    private static final int LONGEST_PATH = 6;

    /** An expression, what its parameters stand for, and the part of its value that is meant. */
    private static final class Source {
        final SemanticNode node;
        final Scope scope;
        final List<String> path;

        Source(SemanticNode node, Scope scope, List<String> path) {
            this.node = node;
            this.scope = scope;
            this.path = path;
        }
    }

    private static final class Scope {
        final Map<SymbolNode, Source> bound = new HashMap<>();
        final Set<SymbolNode> callers = new HashSet<>();
        final Map<SemanticNode, Scope> inner = new IdentityHashMap<>();

        /** With the parameters or the bound variables that `node` brings in. */
        Scope within(OpApplNode node) {
            return inner.computeIfAbsent(node, unused -> {
                Scope scope = new Scope();
                scope.bound.putAll(bound);
                scope.callers.addAll(callers);
                OpDefNode definition = Syntax.definition(node);
                FormalParamNode[][] symbols = node.getBdedQuantSymbolLists();
                if (definition != null) {
                    scope.callers.add(definition);
                    for (int i = 0; i < node.getArgs().length; i++) {
                        scope.bound.put(definition.getParams()[i], new Source(node.getArgs()[i], this, List.of()));
                    }
                }
                for (int i = 0; symbols != null && i < symbols.length; i++) {
                    List<String> path = node.isBdedQuantATuple()[i] ? List.of(MEMBER, IMAGE) : List.of(MEMBER);
                    for (FormalParamNode symbol : symbols[i]) {
                        scope.bound.put(symbol, new Source(node.getBdedQuantBounds()[i], this, path));
                    }
                }
                return scope;
            });
        }
    }

    private final ITool tool;
    private final Map<String, SemanticNode> found = new LinkedHashMap<>();
    private final List<Source> labels = new ArrayList<>();
    private final Map<SymbolNode, List<Source>> assigned = new HashMap<>();
    private final Set<List<Object>> followed = new HashSet<>();

    private ActionNames(ITool tool) {
        this.tool = tool;
    }

    /** Each with a place where it is written. */
    static Map<String, SemanticNode> of(ITool tool, SemanticNode init, SemanticNode next) {
        ActionNames names = new ActionNames(tool);
        Scope none = new Scope();
        names.collect(init, none, true);
        names.collect(next, none, false);
        // An action that the next-state relation lacks counts too.
        Syntax.expressions(Dialect.rootModule(tool)).stream().filter(node -> Syntax.operator(node).equals("Announce"))
                .forEach(node -> names.collect(node, none, false));
        names.labels.forEach(label -> names.follow(label.node, label.scope, label.path));
        names.found.remove("");
        return names.found;
    }

    /** Notes a formula's labels, and what it gives each variable. */
    private void collect(SemanticNode node, Scope scope, boolean isInitial) {
        String operator = Syntax.operator(node);
        if (operator.equals("Announce")) {
            labels.add(new Source(Syntax.operands(node)[0], scope, List.of("action")));
        } else if (operator.equals("=") || operator.equals("\\in")) {
            SemanticNode left = Syntax.operands(node)[0];
            SemanticNode variable = Syntax.operator(left).equals("'") ? Syntax.operands(left)[0] : isInitial ? left : null;
            if (variable instanceof OpApplNode) {
                assigned.computeIfAbsent(((OpApplNode) variable).getOperator(), unused -> new ArrayList<>()).add(
                        new Source(Syntax.operands(node)[1], scope, operator.equals("=") ? List.of() : List.of(MEMBER)));
            }
        } else if (isInitial || Syntax.uses(node, "'") || Syntax.uses(node, "Announce")) {
            boolean isRecursive = scope.callers.contains(Syntax.definition(node));
            Scope inner = node instanceof OpApplNode ? scope.within((OpApplNode) node) : scope;
            for (SemanticNode part : isRecursive ? List.<SemanticNode>of() : Syntax.subformulas(node)) {
                collect(part, inner, isInitial);
            }
        }
    }

    private void follow(SemanticNode node, Scope scope, List<String> path) {
        if (path.size() > LONGEST_PATH || !followed.add(List.of(node.getUid(), scope, path))) {
            return;
        }
        if (node instanceof StringNode && path.isEmpty()) {
            found.putIfAbsent(Syntax.text(node), node);
        } else if (node instanceof LetInNode || node instanceof SubstInNode) {
            follow(Syntax.subformulas(node).get(0), scope, path);
        } else if (node instanceof OpApplNode && !followSymbol((OpApplNode) node, scope, path)) {
            followOperands((OpApplNode) node, scope, path);
        }
    }

    private boolean followSymbol(OpApplNode node, Scope scope, List<String> path) {
        SymbolNode symbol = node.getOperator();
        OpDefNode definition = Syntax.definition(node);
        if (symbol instanceof OpDeclNode && node.getLevel() == LevelConstants.ConstantLevel) {
            followConstant(node, path);
        } else if (symbol instanceof OpDeclNode || scope.bound.containsKey(symbol)) {
            for (Source source : symbol instanceof OpDeclNode
                    ? assigned.getOrDefault(symbol, List.of()) : List.of(scope.bound.get(symbol))) {
                follow(source.node, source.scope, joined(source.path, path));
            }
        } else if (definition != null && !scope.callers.contains(definition)) {
            follow(definition.getBody(), scope.within(node), path);
        } else {
            return definition != null;
        }
        return true;
    }

    private void followOperands(OpApplNode node, Scope scope, List<String> path) {
        SemanticNode[] operands = node.getArgs();
        String first = path.isEmpty() ? "" : path.get(0);
        List<String> rest = path.isEmpty() ? path : path.subList(1, path.size());
        boolean isApplied = !first.isEmpty() && !first.equals(MEMBER);
        switch (Syntax.operator(node)) {
            case "$IfThenElse":
            case "$Case":
                Syntax.subformulas(node).forEach(branch -> follow(branch, scope, path));
                break;
            case "\\o":
                followConstant(node, path);
                List.of(operands).forEach(operand -> follow(operand, scope, isApplied ? path : List.of(MEMBER)));
                break;
            case "\\union":
            case "@@":
                List.of(operands).forEach(operand -> follow(operand, scope, path));
                break;
            case "'":
            case "\\":
            case "\\intersect":
            case "TLCEval":
            case "Tail":
            case "SubSeq":
            case "SelectSeq":
                follow(operands[0], scope, path);
                break;
            case "Append":
                follow(operands[0], scope, path);
                follow(operands[1], scope, rest);
                break;
            case "UNION":
                follow(operands[0], scope, joined(List.of(MEMBER), path));
                break;
            case "$SubsetOf":
                follow(node.getBdedQuantBounds()[0], scope, path);
                break;
            case "$BoundedChoose":
                follow(node.getBdedQuantBounds()[0], scope, joined(List.of(MEMBER), path));
                break;
            case "$RcdSelect":
                follow(operands[0], scope, joined(List.of(Syntax.text(operands[1])), path));
                break;
            case "$FcnApply":
            case "Head":
                follow(operands[0], scope, joined(List.of(IMAGE), path));
                break;
            case "$SetEnumerate":
            case "$SetOfAll":
                List.of(operands).stream().filter(any -> first.equals(MEMBER))
                        .forEach(operand -> follow(operand, scope.within(node), rest));
                break;
            case "$Tuple":
            case "$FcnConstructor":
                List.of(operands).stream().filter(any -> isApplied).forEach(operand -> follow(operand, scope.within(node), rest));
                break;
            case ":>":
                follow(operands[1], scope, isApplied ? rest : List.of(MEMBER));
                break;
            case "$RcdConstructor":
                for (SemanticNode field : operands) {
                    if (first.equals(IMAGE) || first.equals(Syntax.text(Syntax.operands(field)[0]))) {
                        follow(Syntax.operands(field)[1], scope, rest);
                    }
                }
                break;
            case "$SetOfRcds":
                for (SemanticNode field : operands) {
                    if (!rest.isEmpty() && rest.get(0).equals(Syntax.text(Syntax.operands(field)[0]))) {
                        follow(Syntax.operands(field)[1], scope, joined(List.of(MEMBER), rest.subList(1, rest.size())));
                    }
                }
                break;
            case "DOMAIN":
                followConstant(node, path);
                break;
            case "$Except":
                followExcept(operands, scope, path);
                break;
            default:
                break;
        }
    }

    private void followExcept(SemanticNode[] operands, Scope scope, List<String> path) {
        boolean isReplaced = false;
        for (int i = 1; i < operands.length; i++) {
            SemanticNode[] keys = Syntax.operands(Syntax.operands(operands[i])[0]);
            boolean may = keys.length <= path.size();
            boolean must = may;
            for (int k = 0; may && k < keys.length; k++) {
                boolean isSame = keys[k] instanceof StringNode && Syntax.text(keys[k]).equals(path.get(k));
                may = isSame || path.get(k).equals(IMAGE) || !(keys[k] instanceof StringNode);
                must &= isSame;
            }
            if (may) {
                follow(Syntax.operands(operands[i])[1], scope, path.subList(keys.length, path.size()));
            }
            isReplaced |= may && must;
        }
        if (!isReplaced) {
            follow(operands[0], scope, path);
        }
    }

    private void followConstant(SemanticNode node, List<String> path) {
        try {
            followValue((Value) tool.eval(node, Context.Empty, TLCState.Empty), path, node);
        } catch (RuntimeException isNoConstant) {
            // Then it has no names of its own.
        }
    }

    private void followValue(Value value, List<String> path, SemanticNode place) {
        if (path.isEmpty() && value instanceof StringValue) {
            found.putIfAbsent(((StringValue) value).val.toString(), place);
        } else if (!path.isEmpty() && Itf.isSet(value)) {
            Itf.elements(value).forEach(member -> followValue(member, path.subList(1, path.size()), place));
        } else if (!path.isEmpty() && value.toFcnRcd() != null) {
            FcnRcdValue map = (FcnRcdValue) value.toFcnRcd();
            for (int i = 0; i < map.values.length; i++) {
                if (path.get(0).equals(IMAGE) || Itf.key(map, i).toString().equals(Itf.quote(path.get(0)))) {
                    followValue(map.values[i], path.subList(1, path.size()), place);
                }
            }
        }
    }

    private static List<String> joined(List<String> first, List<String> second) {
        List<String> path = new ArrayList<>(first);
        path.addAll(second);
        return path;
    }
}
