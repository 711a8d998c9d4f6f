bot: bot.c
	$(CC) -O2 -o $@ $<
