// An OpenMP solver that finds each cell's distance to a wall before it steps.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

using Field = std::vector<double>;

void distance_to_wall(Field &distance)
{
#pragma omp parallel for
    for (size_t cell = 0; cell < distance.size(); cell++)
        for (int face = 0; face < 600; face++)
            distance[cell] = std::fmin(distance[cell], std::sqrt(double(cell) + face));
}

void fluxes(const Field &state, Field &flux)
{
#pragma omp parallel for
    for (size_t cell = 1; cell < state.size(); cell++)
        flux[cell] = std::sqrt(std::fabs(state[cell] - state[cell - 1]));
}

void update(Field &state, const Field &flux)
{
#pragma omp parallel for
    for (size_t cell = 0; cell < state.size(); cell++)
        state[cell] -= 1e-3 * std::sqrt(flux[cell]);
}

int main(int count, char **words)
{
    if (count != 2)
        return 2;
    Field state(400000, 1e9), flux(state.size());
    distance_to_wall(state);
    for (long step = 0; step < std::strtol(words[1], nullptr, 10); step++) {
        fluxes(state, flux);
        update(state, flux);
        if (!step && std::puts("first step"))
            std::fflush(stdout);
    }
}
