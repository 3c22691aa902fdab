"""Prints the tables of speed and reach that docs/results.md draws on. Name some of them to run only those."""

import typer

import env_speed
import growth
import opponent_speed
import order_speed
import prediction_speed
import search_reach
import searches
import simd_gain
import solver_speed
import table_memory

TABLES = {
    table.__name__: table
    for table in (
        env_speed.vector_envs,
        opponent_speed.opponent_observation,
        opponent_speed.live_models,
        env_speed.many_classes,
        env_speed.cold_soa,
        env_speed.single_envs,
        env_speed.ppo,
        env_speed.imports,
        solver_speed.littlestone,
        solver_speed.worst_cases,
        simd_gain.simd_gain,
        searches.searches,
        prediction_speed.predictions,
        search_reach.exact_searches,
        search_reach.attack_strength,
        order_speed.greedy_pass,
        order_speed.long_orders,
        growth.larger_games,
        growth.long_runs,
        table_memory.table_memory,
    )
}


def main(names: list[str] = typer.Argument(None, help=", ".join(TABLES))) -> None:  # noqa: B008 (Typer's convention)
    for name in names or TABLES:
        for number, row in enumerate(TABLES[name]()):
            print("| " + " | ".join(cell.removeprefix("OnlineGames/") for cell in row) + " |", flush=True)
            if not number:
                print("|" + "---|" * len(row))
        print()


if __name__ == "__main__":
    typer.run(main)
