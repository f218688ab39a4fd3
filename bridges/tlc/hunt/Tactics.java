import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;

/** The ways to search one ground. Each does a little at a time, and all share what is kept. */
final class Tactics {
    /** Of the work, for each tactic in the order of `use`. */
    static final int[] SHARES = {6, 1, 10, 2, 40, 20, 1};
    static final int COUNT = SHARES.length;
    static final int BREADTH = 32;
    private static final int MOST_QUEUED = 20_000;
    /** How many states a dive expands, and how many steps a pursuit and a chase take. */
    private static final int DIVE = 60;
    private static final int PURSUIT = 12;
    private static final int CHASE = 8;
    /** How much likelier a pursuit is to make a call that has just become possible. */
    private static final int FRESHNESS = 30;

    /** A start, with those of its steps that have not been chased. */
    private static final class Opening {
        final Trail start;
        List<Machine.Move> moves;
        Set<Long> calls;

        Opening(Trail start) {
            this.start = start;
        }
    }

    private final Ground ground;
    private final List<Opening> unchased;
    /** One is made at each turn, or a model with many calls would keep the other tactics waiting. */
    private final Deque<Runnable> dueChases = new ArrayDeque<>();
    private final Splicer splicer;
    private final Racer racer;
    private final Weaver weaver;
    /** For each kind of step, the kinds that it has made possible, and how often it was chased. */
    private final Map<Datum, Set<Datum>> sequels = new HashMap<>();
    private final Map<Datum, Integer> chases = new HashMap<>();
    private final SplittableRandom random;
    private final Deque<Trail> shallow = new ArrayDeque<>();
    private final Prints reachedShallowly = new Prints(20);
    /** Whether the breadth-first search has left nothing out. */
    private boolean isComplete = true;

    Tactics(Ground ground) {
        this.ground = ground;
        random = ground.random;
        splicer = new Splicer(ground);
        racer = new Racer(ground);
        weaver = new Weaver(ground);
        shallow.addAll(ground.starts);
        unchased = ground.starts.stream().map(Opening::new).collect(Collectors.toList());
    }

    private boolean isExhausted() {
        return shallow.isEmpty() && isComplete;
    }

    boolean applies(int tactic) {
        return !isExhausted() && (tactic != 4 || racer.applies()) && (tactic != 5 || weaver.applies());
    }

    void use(int tactic) {
        ground.selection.isThorough = random.nextInt(8) == 0;
        switch (tactic) {
            case 0:
                expandNewest();
                break;
            case 1:
                dive();
                break;
            case 2:
                splicer.splice();
                break;
            case 3:
                pursue();
                break;
            case 4:
                racer.race();
                break;
            case 5:
                weaver.weave();
                break;
            default:
                expandShallowest();
        }
    }

    /** Plain breadth first, so that nothing within a few steps is missed for want of being new. */
    private void expandShallowest() {
        if (shallow.isEmpty()) {
            splicer.splice();
            return;
        }
        Ground.Sighting from = ground.sight(shallow.removeFirst());
        ground.selection.isThorough = true;
        ground.selection.hasSampled = false;
        for (Machine.Move move : ground.movesFrom(from.trail, ground.selection.of(null, 4 * BREADTH))) {
            Ground.Sighting to = ground.follow(from, move);
            isComplete &= shallow.size() < MOST_QUEUED;
            if (shallow.size() < MOST_QUEUED && reachedShallowly.add(to.facts.print)) {
                shallow.addLast(to.trail);
            }
        }
        isComplete &= !ground.selection.hasSampled;
    }

    /** Every kind of step, from a state that taught something. */
    private void expandNewest() {
        if (!dueChases.isEmpty()) {
            dueChases.removeFirst().run();
            return;
        }
        if (!unchased.isEmpty() && random.nextInt(3) == 0) {
            chaseFromStart();
            return;
        }
        int tier = random.nextInt(4) == 0 ? Ground.TIERS - 1 : 0;
        if (ground.unexpanded.get(0).isEmpty() && random.nextInt(4) == 0) {
            ground.unexpanded.get(0).add(ground.somewhere());
        }
        for (int tries = 0; ground.unexpanded.get(tier).isEmpty(); tier = (tier + 1) % Ground.TIERS) {
            if (++tries > Ground.TIERS) {
                dive();
                return;
            }
        }
        List<Trail> waiting = ground.unexpanded.get(tier);
        int index = random.nextInt(waiting.size());
        int other = random.nextInt(waiting.size());
        index = waiting.get(other).length < waiting.get(index).length ? other : index;
        Ground.Sighting from = ground.sight(waiting.get(index));
        waiting.set(index, waiting.get(waiting.size() - 1));
        waiting.remove(waiting.size() - 1);
        List<Machine.Move> moves = ground.movesFrom(from.trail, ground.selection.of(null, BREADTH));
        Set<Long> calls = moves.stream().map(Machine.Move::call).collect(Collectors.toSet());
        for (Machine.Move move : ground.thinned(moves)) {
            Ground.Sighting to = ground.follow(from, move);
            if (isWorthChasing(to)) {
                dueChases.add(() -> chase(to, calls, CHASE));
            }
        }
    }

    /** What an attack's first step does has mostly been seen from another start, and so is not new. */
    private void chaseFromStart() {
        int index = random.nextInt(unchased.size());
        Opening opening = unchased.get(index);
        Ground.Sighting from = ground.sight(opening.start);
        if (opening.moves == null) {
            opening.moves = ground.movesFrom(opening.start, ground.selection.of(null, BREADTH));
            opening.calls = opening.moves.stream().map(Machine.Move::call).collect(Collectors.toSet());
        }
        for (int count = 0; count < BREADTH && !opening.moves.isEmpty(); count++) {
            Machine.Move move = opening.moves.remove(random.nextInt(opening.moves.size()));
            Ground.Sighting to = ground.follow(from, move);
            dueChases.add(() -> chase(to, opening.calls, CHASE));
        }
        if (opening.moves.isEmpty()) {
            unchased.remove(index);
        }
    }

    private boolean isWorthChasing(Ground.Sighting sighting) {
        return sighting.tier < Ground.TIERS || random.nextDouble() < 2 * ground.rarity(sighting.trail.move.kind) - 0.5;
    }

    /** Takes the steps that the last one made possible, for as long as they teach something or are rare. */
    private void chase(Ground.Sighting from, Set<Long> possibleBefore, int left) {
        Set<Datum> kinds = sequels.computeIfAbsent(from.trail.move.kind, kind -> new HashSet<>());
        boolean isLearning = random.nextInt(1 + chases.merge(from.trail.move.kind, 1, Integer::sum)) < 3;
        if (left == 0 || (kinds.isEmpty() && !isLearning)) {
            return;
        }
        List<Machine.Move> moves = ground.movesFrom(from.trail, ground.selection.of(isLearning ? null : kinds, BREADTH));
        Set<Long> calls = new HashSet<>(possibleBefore);
        moves.removeIf(move -> !calls.add(move.call()));
        Ground.Sighting best = null;
        double highest = 0;
        moves.forEach(move -> kinds.add(move.kind));
        for (Machine.Move move : ground.thinned(moves)) {
            Ground.Sighting to = ground.follow(from, move);
            double interest = (1 + random.nextDouble()) * (1 + Ground.TIERS - to.tier) * ground.rarity(move.kind) * (splicer.isHonest(from.trail.move.kind, move.kind) ? 3 : 1);
            best = interest > highest ? to : best;
            highest = Math.max(highest, interest);
        }
        if (best != null && isWorthChasing(best)) {
            chase(best, calls, left - 1);
        }
    }

    private Set<Datum> someKinds() {
        double share = 0.1 + 0.4 * random.nextDouble();
        Set<Datum> kinds = splicer.routine().stream().map(move -> move.kind).collect(Collectors.toSet());
        ground.kinds.stream().filter(kind -> random.nextDouble() < share).forEach(kinds::add);
        return kinds;
    }

    /** With some kinds of step only, goes on from each state that has a fact which this dive has not seen. */
    private void dive() {
        Set<Datum> kinds = someKinds();
        Prints facts = new Prints(18);
        Ground.Sighting start = ground.sight(ground.somewhere());
        Facts.note(start.facts.named, null, facts, true);
        Prints states = new Prints(18);
        Deque<Ground.Sighting> open = new ArrayDeque<>(List.of(start));
        for (int count = 0; count < DIVE && !open.isEmpty(); count++) {
            Ground.Sighting from = open.removeFirst();
            for (Machine.Move move : ground.thinned(ground.movesFrom(from.trail, ground.selection.of(kinds, BREADTH / 2)))) {
                Ground.Sighting to = ground.follow(from, move);
                if (states.add(to.facts.print) && Facts.note(to.facts.named, from.facts.named, facts, true) > 0) {
                    if (to.tier < 2) {
                        open.addFirst(to);
                    } else {
                        open.addLast(to);
                    }
                }
            }
        }
    }

    /** Prefers the calls that the latest steps have made possible, since an attack is a chain of causes. */
    private void pursue() {
        Trail trail = random.nextInt(3) == 0 ? ground.any(ground.starts) : ground.somewhere();
        Set<Datum> kinds = random.nextBoolean() ? null : someKinds();
        Map<Long, Integer> since = new HashMap<>();
        Trail earlier = trail.length > 0 ? trail.before : trail;
        ground.movesFrom(earlier, ground.selection.of(kinds, BREADTH)).forEach(move -> since.put(move.call(), -2 * PURSUIT));
        Ground.Sighting at = ground.sight(trail);
        Set<Long> visited = new HashSet<>(List.of(at.facts.print, ground.sight(earlier).facts.print));
        for (int step = 0; step < PURSUIT; step++) {
            List<Machine.Move> moves = ground.movesFrom(at.trail, ground.selection.of(kinds, BREADTH));
            Map<Long, Integer> before = new HashMap<>(since);
            Map<Datum, Integer> alike = new HashMap<>();
            since.clear();
            for (Machine.Move move : moves) {
                since.put(move.call(), before.getOrDefault(move.call(), step));
                alike.merge(move.kind, 1, Integer::sum);
            }
            // A race with exponential times draws by weight, and gives the order in which to try.
            Map<Machine.Move, Double> turn = new HashMap<>();
            for (Machine.Move move : moves) {
                double weight = (1 + FRESHNESS / (1.0 + step - since.get(move.call()))) * ground.rarity(move.kind) / Math.sqrt(alike.get(move.kind));
                turn.put(move, -Math.log(random.nextDouble()) / weight);
            }
            moves.sort(Comparator.comparing(turn::get));
            moves = moves.subList(0, Math.min(moves.size(), 4));
            Ground.Sighting from = at;
            for (int i = 0; i < moves.size() && (at == from || since.get(moves.get(i).call()) == step); i++) {
                Ground.Sighting to = ground.follow(from, moves.get(i));
                at = (at == from || to.tier < Math.min(at.tier, 2)) && visited.add(to.facts.print) ? to : at;
            }
            if (at == from) {
                return;
            }
        }
    }
}
