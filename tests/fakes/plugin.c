/* The fake MPI's plug-in, whose constructor suffers what is planted under "plugin". */
#include "plant.h"

__attribute__((constructor)) static void open_plugin(void)
{
    static Plant plant;
    plant_suffer(&plant, "plugin", __func__);
}
