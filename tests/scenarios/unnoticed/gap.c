/* Has a segment far from its others, and opens a library that asks for an address between them. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>

__attribute__((section(".far"))) int far_away = 1;

int main(void)
{
    uintptr_t address = (uintptr_t)dlsym(dlopen("./libgap.so", RTLD_NOW), "ask");
    printf("in the gap: %d\n", address > (uintptr_t)main && address < (uintptr_t)&far_away);
    return 0;
}
