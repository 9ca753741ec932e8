/** Defines how a setting is declared, and how its values are read from and written to flags, recipes and stored plans. Not API. */
@NullMarked
package dev.streamgauge.internal.setting;

import org.jspecify.annotations.NullMarked;
