/* A library whose call to answer() goes to whichever definition ld.so finds first. */
#ifndef ANSWER
#define ANSWER 0
#endif

int answer(void)
{
    return ANSWER;
}

int ask(void)
{
    return answer();
}
