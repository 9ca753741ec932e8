/** How a setting is declared, and how its values are read and written. Not API. */
@NullMarked
package dev.streamgauge.internal.setting;

import org.jspecify.annotations.NullMarked;
