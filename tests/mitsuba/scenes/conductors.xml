<scene version="3.0.0">
  <default name="depth" value="3"/>
  <include filename="view.inc"/>
  <emitter type="constant"><rgb name="radiance" value="0.3"/></emitter>
  <shape type="sphere">
    <point name="center" value="4 5 8"/>
    <float name="radius" value="3"/>
    <emitter type="area"><rgb name="radiance" value="6"/></emitter>
  </shape>
  <shape type="sphere">
    <point name="center" value="-1.9 0.9 0"/>
    <float name="radius" value="0.85"/>
    <bsdf type="conductor"><string name="material" value="Au"/></bsdf>
  </shape>
  <shape type="sphere">
    <point name="center" value="0 0.9 0"/>
    <float name="radius" value="0.85"/>
    <bsdf type="roughconductor">
      <string name="material" value="Cu"/>
      <float name="alpha" value="0.3"/>
    </bsdf>
  </shape>
  <shape type="sphere">
    <point name="center" value="1.9 0.9 0"/>
    <float name="radius" value="0.85"/>
    <bsdf type="roughconductor">
      <string name="distribution" value="ggx"/>
      <float name="alpha" value="0.4"/>
      <rgb name="specular_reflectance" value="0.9 0.6 0.3"/>
    </bsdf>
  </shape>
  <shape type="sphere">
    <point name="center" value="-1.9 -0.9 0"/>
    <float name="radius" value="0.85"/>
    <bsdf type="roughconductor">
      <string name="distribution" value="ggx"/>
      <float name="alpha_u" value="0.1"/>
      <float name="alpha_v" value="0.5"/>
      <rgb name="eta" value="0.2 1 2"/>
      <rgb name="k" value="3 2 1"/>
    </bsdf>
  </shape>
  <shape type="sphere">
    <point name="center" value="0 -0.9 0"/>
    <float name="radius" value="0.85"/>
    <bsdf type="roughconductor">
      <string name="material" value="Al"/>
      <texture type="bitmap" name="alpha"><string name="filename" value="colors.png"/></texture>
    </bsdf>
  </shape>
  <shape type="sphere">
    <point name="center" value="1.9 -0.9 0"/>
    <float name="radius" value="0.85"/>
    <bsdf type="blendbsdf">
      <texture type="bitmap" name="weight">
        <string name="filename" value="colors.png"/>
      </texture>
      <bsdf type="diffuse"><rgb name="reflectance" value="0.1 0.2 0.8"/></bsdf>
      <bsdf type="roughconductor"><float name="alpha" value="0.2"/></bsdf>
    </bsdf>
  </shape>
</scene>
