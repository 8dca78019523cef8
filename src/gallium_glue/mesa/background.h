#pragma once

/* Waits until Mesa's own threads, which compile and write caches, have nothing left to do. */
void tf_mesa_finish_background_work(void);
