import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;

/** Makes new behaviours of the parts of known ones: of the honest set-ups, and of the trails that taught something. */
final class Splicer {
    private static final int ROUTINES = 5;

    private final Ground ground;
    private final SplittableRandom random;
    /** For each kind of step, what follows it in the set-ups. */
    private final Map<Datum, List<Machine.Move>> sequelOf = new HashMap<>();

    Splicer(Ground ground) {
        this.ground = ground;
        random = ground.random;
        for (List<Machine.Move> script : ground.scripts) {
            for (int i = 1; i < script.size(); i++) {
                sequelOf.computeIfAbsent(script.get(i - 1).kind, kind -> new ArrayList<>()).add(script.get(i));
            }
        }
    }

    boolean isHonest(Datum kind, Datum next) {
        return sequelOf.getOrDefault(kind, List.of()).stream().anyMatch(move -> move.kind.equals(next));
    }

    /** Some consecutive steps that have led somewhere: of a set-up, or to something new. */
    List<Machine.Move> routine() {
        if (!ground.scripts.isEmpty() && random.nextInt(3) == 0) {
            List<Machine.Move> script = ground.any(ground.scripts);
            int from = random.nextInt(script.size());
            return script.subList(from, Math.min(script.size(), from + 1 + random.nextInt(12)));
        }
        Trail trail = ground.somewhere();
        List<Machine.Move> moves = trail.movesSince(trail.start());
        return moves.subList(moves.isEmpty() || random.nextBoolean() ? 0 : random.nextInt(moves.size()), moves.size());
    }

    /** Routines after and inside one another, from anywhere: what was new in one place may do harm in another. */
    void splice() {
        List<Machine.Move> plan = new ArrayList<>();
        for (int count = 0; count < ROUTINES; count++) {
            List<Machine.Move> routine = routine();
            plan.addAll(random.nextInt(3) == 0 ? Math.max(0, plan.size() - 1 - random.nextInt(3)) : plan.size(), routine);
        }
        Ground.Sighting at = ground.sight(random.nextBoolean() ? ground.any(ground.starts) : ground.somewhere());
        double faithfulness = random.nextInt(4) == 0 ? 0.5 : 0.95;
        double honesty = random.nextDouble();
        for (Machine.Move model : plan) {
            at = imitated(at, model, random.nextDouble() < faithfulness);
            at = random.nextDouble() < honesty ? continued(at) : at;
        }
    }

    /** Goes on as some set-up does, for as long as the steps are rare ones. */
    private Ground.Sighting continued(Ground.Sighting from) {
        Datum kind = from.trail.move.kind;
        if (!sequelOf.containsKey(kind) || ground.rarity(kind) < random.nextDouble() + 0.1) {
            return from;
        }
        Ground.Sighting to = imitated(from, ground.any(sequelOf.get(kind)), true);
        return to == from ? from : continued(to);
    }

    /** Makes the same call if it can, and otherwise another of its kind. */
    private Ground.Sighting imitated(Ground.Sighting at, Machine.Move model, boolean exactly) {
        List<Machine.Move> moves = ground.movesLike(at.trail, model, exactly, Tactics.BREADTH);
        List<Machine.Move> same = moves.stream().filter(move -> exactly && move.call() == model.call()).collect(Collectors.toList());
        return moves.isEmpty() ? at : ground.follow(at, ground.any(same.isEmpty() ? moves : same));
    }
}
